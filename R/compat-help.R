#' Use a fit with other packages
#'
#' Fits from [bart()], [bart_causal()], [bayes_ridge()] and [bayes_lasso()] work with the generics
#' of the packages below. Load those that you want, in any order.
#'
#' @section rstantools, loo, bayesplot and coda:
#' `posterior_epred()` gives draws of the mean response, `posterior_linpred()` of f(x),
#' `posterior_predict()` of new responses (0 and 1 for two classes, and 1, 2, ... for more), and
#' `log_lik()` the log density of each observed response. All are matrices of draws by rows, with a
#' last dimension where a row has a value for each class, and include the offset. Without
#' `newdata` the columns are the rows of `fit$y`, so a row with a missing response has none, also
#' under [na.exclude()]. A row of zero precision has no finite variance, and is `NA` in
#' `posterior_predict()` and `log_lik()`.
#'
#' Where weights count rows, `log_lik()` is a row's log density times its weight. If they are whole
#' numbers, `loo()`, `waic()` and `pp_check()` repeat each row that often, so `loo()` leaves out one
#' copy at a time; its Pareto k stay one for each row. All three skip rows of zero weight. A share
#' of successes is one binomial observation with its weight as trials, and is simulated as a share.
#'
#' `predictive_interval()` takes quantiles of `posterior_predict()`. `bayes_R2()` gives each draw's
#' variance of the fitted values, as a share of that plus the variance of its residuals, both
#' weighted. It refuses survival times, and three or more classes.
#'
#' `loo_compare()` ranks the results of `loo()` or `waic()` for any fits to the same responses.
#' Their pointwise values are named by the row's number in the data, and `pareto_k_ids()` gives
#' those numbers; a row that was left out has a k of `-Inf`. Trees can follow single rows closely,
#' so high k values are common for BART; where there are many, use [bart_cv()].
#'
#' `pp_check()` takes `group` and `x` as vectors, or as the names of variables of the model. For
#' right-censored times it overlays Kaplan-Meier curves, which needs the package ggfortify.
#'
#' `as.array()`, `as.matrix()`, `coda::as.mcmc.list()` and `coda::as.mcmc()` hold the variables of
#' [posterior::as_draws()][as_draws.rustbart], and `posterior_interval()`, `rhat()`, `ess_bulk()`,
#' `ess_tail()` and `neff_ratio()` describe each. coda and bayesplot's `mcmc_` plots take a fit, or
#' a table from [bart_scenarios()] or [bart_contrast()].
#'
#' @section stats and insight:
#' `model.matrix()` gives the columns that the trees split, or those that `coef()` multiplies.
#' `family()` gives the matching family of [glm()], or else one with only a name and a link.
#' insight's `get_data()` gives the fit's own copy of the rows with positive weight. It has the
#' variable behind a response such as `log(y)` or `sqrt(y)`, but not behind one that cannot be
#' undone.
#'
#' @section tidy(), glance() and augment():
#' `tidy()` has a row for each variable's effect, as in [bart_importance()], or for
#' each coefficient of a linear model. `glance()` has one row, with the size of the run and the
#' in-sample fit. `augment()` adds `.fitted` (for two classes, a probability; for more, a matrix of
#' them) and, if the response is at hand, the `.resid` of [residuals()][rustbart-methods].
#'
#' @section parsnip:
#' `parsnip::bart()` has the engine `"rustbart"` once both packages are loaded. Its `trees`,
#' `prior_terminal_node_coef`, `prior_terminal_node_expo` and `prior_outcome_range` are `ntree`,
#' `base`, `power` and `k`, and `set_engine()` takes the other arguments of [bart()]. Factors and
#' missing predictors reach the model untouched. Frequency weights repeat rows, and importance
#' weights are the `weights` of [bart()]. An offset is `offset()` in the formula, or the engine's
#' `offset` as an expression in the columns.
#'
#' Predictions can be of type `"numeric"`, `"class"`, `"prob"`, `"conf_int"`, `"pred_int"` and
#' `"raw"`, whose `opts` go to [predict()][predict.bart]. A class's prediction interval is for its
#' indicator, so each end is 0 or 1. After unequal importance weights a prediction interval needs
#' the new rows' weights, which only `"raw"` can pass.
#'
#' Both packages export a `bart()`, and the one attached last masks the other. If that is rustbart,
#' a call with only parsnip's arguments, such as `bart(trees = 50)`, is handed to parsnip, so both
#' uses work. If it is parsnip, write `rustbart::bart()` to fit a model directly.
#'
#' @section marginaleffects:
#' `predictions()`, `comparisons()` and their `avg_` and `plot_` forms use the posterior draws, with
#' `type = "response"` or `"link"`. They need the package collapse. Their intervals equal those of
#' [bart_scenarios()] and [bart_contrast()], and so do their estimates under
#' `options(marginaleffects_posterior_center = "mean")`; the default there is the median. A sum of
#' trees is a step function, so `slopes()` and derivatives in `comparisons()` take only the linear
#' models. A step such as `+1` is refused in rows that lack its variable. `ndraws` and
#' `new.levels` are used, although marginaleffects warns that it does not know them.
#'
#' All of this holds for a parsnip fit. Of a workflow or an mlr3 learner, marginaleffects sees only
#' the means, and gives no intervals.
#'
#' The default rows are the fit's own copy of those with positive weight. An offset that was given
#' as an argument is their column `.offset`, which any `newdata` needs too. marginaleffects cannot
#' take a formula that reads a matrix.
#'
#' @section mlr3:
#' The learners `"regr.rustbart"` and `"classif.rustbart"` exist once both packages are loaded.
#' Their parameters are the settings of [bart()] for the model and the run, except `binaryOffset`.
#' `nthread` is set to 1. They take missing values and new levels, and `importance()` gives the
#' estimates of [bart_importance()]. Weights are precisions in regression, and count rows in
#' classification. `"se"` is the posterior standard deviation of the mean.
#'
#' @section emmeans:
#' The grid holds the posterior draws on the link scale, so tables show medians and highest-density
#' intervals, and `type = "response"` undoes the link or a response such as `log(y)`. By default
#' emmeans holds each number at its mean over the complete rows. For a sum of trees that is one
#' setting, and not the average over rows that [bart_scenarios()] gives. `emtrends()` takes only the
#' linear models. A multinomial fit gives each class's probability, as does an ordinal fit with
#' `mode = "prob"`; the response is then a factor of the grid. As for [glm()], `weights = "cells"`
#' and `"proportional"` count each row by its weight and its trials.
#'
#' @section vip, DALEX and terra:
#' `vi()` and `vip()` show the estimates of [bart_importance()], or for a linear model each slope's
#' distance from zero in posterior standard deviations. `DALEX::explain()` knows a classifier as
#' one. `terra::predict(raster, fit)` takes factor layers and the arguments of
#' [predict()][predict.bart], and gives `NA` in empty cells.
#'
#' @section bundle and butcher:
#' A fit needs no bundling, since [base::saveRDS()] stores it whole, but `bundle()` accepts it and
#' `unbundle()` loads rustbart. `butcher()` removes the call, which [stats::update()] needs, and the
#' matrices `yhat.train` and `yhat.test`, unless the fit has no trees to compute them from. The
#' training rows stay, since prediction borrows missing values from them.
#'
#' @param object,x A fit from [bart()], [bayes_ridge()] or [bayes_lasso()].
#' @param newdata Matrix or data frame of rows. The default is the training rows.
#' @param transform Logical: give the mean response, as `posterior_epred()` does?
#' @param ndraws Whole number of draws to use, evenly spaced. The default is all of them, but for
#'   `pp_check()` 50 in an overlay, and 8 where each draw has its own panel or box.
#' @param draws Whole number, rstanarm's name for `ndraws`.
#' @param seed Whole number for [set.seed()], which leaves the session's own stream untouched.
#' @param prob Number, the probability inside each interval.
#' @param r_eff Numeric vector of relative efficiencies. The default takes them from the chains.
#' @param save_psis,cores,is_method A logical value, a whole number and a string, as in
#'   `loo::loo()`.
#' @param moment_match Logical, which must be `FALSE`.
#' @param exponentiate Logical: give `exp()` of a linear model's estimates and intervals?
#' @param type.predict String, the scale of `.fitted` and its interval.
#' @param y Vector, the response in each row of `newdata`. It is read from `newdata` if the
#'   formula's response is a column, or a plain transformation of columns such as `log(y)` or
#'   `Surv(time, status)`.
#' @param weights Numeric vector, the weight of each row. The default is a training row's own, and
#'   for `newdata` is found as in [predict.bart()], except that a new row counts once where
#'   weights count rows and `newdata` has none. In `posterior_predict()` it is a precision, or the
#'   number of trials of shares or of `cbind(successes, failures)`.
#' @param type String, the name of one of bayesplot's `ppc_` plots without that prefix. The default
#'   is `"dens_overlay"`, or `"bars"` for classes, or `"km_overlay"` for survival times.
#' @param conf.int Logical: add the credible interval, as `conf.low` and `conf.high`?
#' @param interval String: `"credible"` for `.fitted`, or `"prediction"` for a new observation.
#'   Either adds `.lower` and `.upper`.
#' @param conf.level Number, the probability inside each interval.
#' @param data Data frame that the model was fitted to, if you want all of its columns. Rows that
#'   were left out for a missing response get `NA`. For `model.matrix()`, any rows.
#' @param se_fit Logical: add the posterior standard deviation, as `.se.fit`?
#' @inheritParams predict.bart
#' @param ... For `pp_check()`, arguments of the plot; for `predictive_interval()`, of
#'   `posterior_predict()`; and for the methods that hold or describe the variables of `as_draws()`,
#'   its `rows`. Otherwise it must be empty.
#' @return As each generic describes. `tidy()`, `glance()` and `augment()` give tibbles.
#' @seealso `vignette("tools")`, and [SL.rustbart()], [caret_rustbart()] and
#'   [mice.impute.rustbart()] for SuperLearner, caret and mice.
#' @examples
#' set.seed(1)
#' fit <- bart(mpg ~ wt + am, mtcars, ntree = 50, ndpost = 400)
#' @examplesIf rlang::is_installed(c("rstantools", "loo"))
#' dim(rstantools::posterior_predict(fit, mtcars[1:3, ]))
#' ridge <- bayes_ridge(mpg ~ wt + am, mtcars)
#' loo::loo_compare(loo::loo(fit), loo::loo(ridge))
#' @examplesIf rlang::is_installed("generics")
#' generics::tidy(fit, conf.int = TRUE)
#' generics::augment(fit, newdata = mtcars[1:3, ], interval = "prediction")
#' @examplesIf rlang::is_installed(c("bayesplot", "parsnip", "marginaleffects", "collapse"))
#' \donttest{
#' bayesplot::pp_check(fit)
#' bayesplot::mcmc_trace(fit, pars = "sigma")
#'
#' parsnip::bart("regression", trees = 50) |>
#'   parsnip::set_engine("rustbart", ndpost = 400) |>
#'   parsnip::fit(Ozone ~ ., airquality) |>
#'   predict(airquality[4:6, ], type = "pred_int")
#'
#' marginaleffects::avg_comparisons(fit, variables = "am")
#' }
#' @name rustbart-ecosystem
NULL
