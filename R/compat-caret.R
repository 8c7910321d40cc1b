#' BART as a method for caret
#'
#' Pass the result as the `method` of `caret::train()`, whose other arguments go to [bart()]. The
#' default grid has 200 trees, and `tuneLength` values of `k` from 1 to 4, or only 2. `varImp()`
#' gives the estimates of [bart_importance()].
#'
#' Give `train()` its `x` and `y` apart to keep factors whole and rows with missing predictors,
#' since its formula method makes dummies. A level that a resample lacks counts as missing. Equal
#' `weights` are no weights; otherwise they are precisions for regression, and for classes they
#' count rows.
#'
#' @return A list in the form that caret takes for a custom method, with the tuning parameters
#'   `ntree` and `k`.
#' @seealso `vignette("tools")`
#' @examplesIf rlang::is_installed("caret")
#' \donttest{
#' set.seed(1)
#' folds <- caret::trainControl("cv", 3)
#' caret::train(mtcars[-1], mtcars$mpg, method = caret_rustbart(), trControl = folds, ndpost = 200)
#' }
#' @export
caret_rustbart <- function() {
  list(
    label = "Bayesian Additive Regression Trees",
    library = "rustbart",
    type = c("Regression", "Classification"),
    parameters = data.frame(
      parameter = c("ntree", "k"),
      class = "numeric",
      label = c("Trees", "Shrinkage")
    ),
    grid = caret_grid,
    loop = NULL,
    fit = caret_fit,
    # nolint start: object_name_linter.
    predict = function(modelFit, newdata, submodels = NULL) {
      type <- if (is.null(modelFit$classes)) "response" else "class"
      as.vector(predict_learner(modelFit, newdata, type = type))
    },
    prob = function(modelFit, newdata, submodels = NULL) {
      as.data.frame(by_class(predict_learner(modelFit, newdata), modelFit, modelFit$obsLevels))
    },
    # nolint end
    varImp = function(object, ...) data.frame(Overall = importance_scores(object)),
    predictors = function(x, ...) model_variables(x),
    levels = function(x) x$obsLevels,
    # The simplest models come first.
    sort = function(x) x[order(x$ntree, -x$k), , drop = FALSE],
    tags = c("Tree-Based Model", "Bayesian Model", "Accepts Case Weights")
  )
}

caret_grid <- function(x, y, len = NULL, search = "grid") {
  if (search == "grid") {
    data.frame(ntree = 200, k = if (len == 1) 2 else 2^seq(0, 2, length.out = len))
  } else {
    data.frame(ntree = sample(50:500, len, replace = TRUE), k = stats::runif(len, 0.5, 5))
  }
}

# nolint next: object_name_linter.
caret_fit <- function(x, y, wts, param, lev, last, classProbs, ...) {
  fit_learner(x, y, wts, c(as.list(param[c("ntree", "k")]), list(...)))
}
