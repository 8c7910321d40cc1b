#' BART as a learner in SuperLearner
#'
#' Add `"SL.rustbart"` to `SL.library`. To change a setting, use `SuperLearner::create.Learner()`.
#'
#' @param Y Numeric vector, the outcome: 0 and 1 for the binomial family.
#' @param X,newX,newdata Data frames or matrices: the training rows, and the rows to predict. A
#'   level that the training rows lack counts as missing.
#' @param family Family object, `gaussian()` or `binomial()`.
#' @param obsWeights Numeric vector. Equal weights are no weights. Otherwise they are precisions for
#'   the Gaussian family, and for the binomial they count rows.
#' @param id Vector of clusters, which only SuperLearner's folds use.
#' @param object The `fit` from `SL.rustbart()`.
#' @param ... For `SL.rustbart()`, arguments of [bart()]. `predict()` needs none of the others that
#'   SuperLearner passes.
#' @return A list of `pred`, the posterior mean outcome in each row of `newX`, and `fit`, whose
#'   `object` is the fit from [bart()].
#' @seealso `vignette("tools")`
#' @examplesIf rlang::is_installed("SuperLearner")
#' set.seed(1)
#' SL.rustbart(mtcars$mpg, mtcars[c("wt", "hp")], mtcars[1:3, ], gaussian(), ntree = 50)$pred
#' @export
# nolint start: object_name_linter.
SL.rustbart <- function(Y, X, newX, family = stats::gaussian(), obsWeights = NULL, id = NULL, ...) {
  # nolint end
  kind <- check_choice(family$family, c("gaussian", "binomial", "quasibinomial"), "family")
  if (kind != "gaussian" && !all(Y %in% 0:1)) {
    abort("For the binomial family {.arg Y} must be 0 or 1, but {first_row(Y, !Y %in% 0:1)}.")
  }
  y <- if (kind == "gaussian") Y else factor(as.numeric(Y), 0:1)
  fit <- structure(list(object = fit_learner(X, y, obsWeights, list(...))), class = "SL.rustbart")
  list(pred = predict.SL.rustbart(fit, newX), fit = fit)
}

#' @rdname SL.rustbart
#' @exportS3Method stats::predict
predict.SL.rustbart <- function(object, newdata, ...) {
  unname(predict_learner(object$object, newdata))
}
