# R and the packages that the tests use, for machines that have no R or cannot reach CRAN.
# It holds every suggested package but bundle, which conda-forge lacks.
channels:
  - conda-forge
dependencies:
  - pandoc
  - r-base=4.5
  - r-bayesplot
  - r-butcher
  - r-callr
  - r-cli
  - r-coda
  - r-collapse
  - r-data.table
  - r-dbarts
  - r-dials
  - r-future>=1.49
  - r-generics
  - r-insight
  - r-knitr
  - r-lintr
  - r-loo
  - r-marginaleffects
  - r-mass
  - r-matchit
  - r-matrix
  - r-mlbench
  - r-parsnip
  - r-posterior
  - r-rlang
  - r-rmarkdown
  - r-rstantools
  - r-survival
  - r-testthat
  - r-tibble
  - r-vdiffr
  - r-withr
  - r-workflows
