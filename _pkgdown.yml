destination: site

template:
  bootstrap: 5

reference:
  - title: Fit a model
    contents:
      - bart
      - group-terms
      - makeind
      - bart_sampler
  - title: Check a fit and run it longer
    contents:
      - summary.bart
      - plot.bart
      - bart_extend
      - as_draws.rustbart
  - title: Predict
    contents:
      - predict.bart
      - rustbart-methods
  - title: Read a fit
    contents:
      - bart_importance
      - bart_shap
      - plot.rustbart_shap
      - bart_select
      - pdbart
      - plot.pdbart
      - bart_scenarios
      - bart_survival
      - ranef.rustbart
      - bart_trees
      - coef.rustbart
  - title: Estimate a treatment's effect
    contents:
      - bart_causal
      - bart_effect
      - summary.rustbart_causal
      - bart_effect_forest
  - title: Choose a prior
    contents:
      - bart_prior
      - bart_cv
  - title: Compare with simpler models
    contents:
      - bayes_ridge
      - linear-methods
      - laplace_approx
  - title: Work with other packages
    contents:
      - rustbart-ecosystem
      - SL.rustbart
      - caret_rustbart
      - mice.impute.rustbart

articles:
  - title: Guides
    navbar: ~
    contents:
      - rustbart
      - outcomes
      - groups
      - reading
      - causal
      - model
      - moving
      - tools
      - linear
      - sampler
