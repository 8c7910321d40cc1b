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
  - r-caret
  - r-cli
  - r-coda
  - r-collapse
  - r-dalex
  - r-data.table
  - r-dbarts
  - r-dials
  - r-emmeans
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
  - r-mice
  - r-mlbench
  - r-mlr3
  - r-paradox
  - r-parsnip
  - r-posterior
  - r-r6
  - r-rlang
  - r-rmarkdown
  - r-rstantools
  - r-superlearner
  - r-survival
  - r-terra
  - r-testthat
  - r-tibble
  - r-vdiffr
  - r-vip
  - r-withr
  - r-workflows
  # An old sqlite can otherwise be chosen, whose library stops terra from loading.
  - sqlite>=3.45
