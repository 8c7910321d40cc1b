#' Impute with BART in mice
#'
#' Write `method = "rustbart"` in `mice::mice()`. Each imputation runs a new chain on the observed
#' rows, and draws from the posterior predictive distribution at its last sweep. It therefore
#' carries both the noise and the uncertainty of the fit.
#'
#' A factor, or any column with two values, is imputed by those values. Other numbers get normal
#' noise, so they need not be whole or within the observed range.
#'
#' In 200 simulated tables of 200 rows, with about 30% of a number and of a two-level factor missing
#' at random and five imputations, pooled 95% intervals for their means covered the truth 94% and
#' 93% of the time, each with a standard error of 2 points. The source's `bench/imputation.R`
#' repeats this.
#'
#' @param y Vector to impute.
#' @param ry Logical vector, the elements of `y` to fit to.
#' @param x Numeric matrix of predictors, with a row for each element of `y`.
#' @param wy Logical vector, the elements to impute. The default is those outside `ry`.
#' @param ... Arguments of [bart()], such as `ntree`. mice hands every method the arguments of all
#'   the others, so other names are left to them.
#' @return A vector of the type of `y`, with a value for each element in `wy`.
#' @seealso `vignette("tools")`
#' @examplesIf rlang::is_installed("mice")
#' set.seed(1)
#' imputed <- mice::mice(airquality, m = 2, maxit = 2, method = "rustbart", printFlag = FALSE)
#' head(mice::complete(imputed))
#' @export
mice.impute.rustbart <- function(y, ry, x, wy = NULL, ...) {
  wy <- wy %||% !ry
  observed <- y[ry]
  values <- sort(unique(observed))
  if (length(values) == 1) {
    return(rep(values, sum(wy)))
  }
  # mice can have removed every predictor.
  x <- if (NCOL(x) == 0) matrix(0, length(y)) else unname(as.matrix(x))
  by_value <- is.factor(y) || length(values) == 2
  if (by_value) {
    observed <- factor(match(observed, values), ordered = is.ordered(y))
  }
  settings <- list(...)
  settings <- settings[names(settings) %in% names(formals(bart.default))]
  run <- list(nchain = 1, ndpost = 100, keepevery = 100)
  fit <- fit_learner(x[ry, , drop = FALSE], observed, NULL, utils::modifyList(run, settings))
  last <- function(draws) draws[nrow(draws), ]
  rows <- x[wy, , drop = FALSE]
  if (!by_value) {
    return(unname(last(posterior_predict.rustbart(fit, rows))))
  }
  draws <- lapply(draws_by_value(predict_learner(fit, rows, draws = TRUE)), last)
  chances <- by_class(if (length(draws) == 1) draws[[1]] else do.call(cbind, draws), fit)
  values[apply(chances, 1, function(chance) sample.int(length(chance), 1, prob = chance))]
}
