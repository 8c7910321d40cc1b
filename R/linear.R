#' Bayesian ridge regression and the Bayesian lasso
#'
#' Two linear models with the interface of [bart()], to show whether trees are needed at all.
#' Both take any number of columns, collinear or not, and report coefficients in your units.
#'
#' Both models are y ~ N(mu + X beta, sigma^2), with a flat prior on mu and p(sigma^2) proportional
#' to 1 / sigma^2. They differ in the prior on each coefficient of the centred, standardised X:
#'
#' | | Prior on a coefficient, given sigma | Default prior on lambda |
#' |---|---|---|
#' | `bayes_ridge()` | Normal with variance sigma^2 / lambda | lambda ~ Gamma(1, rate 1 / (2 V)) |
#' | `bayes_lasso()` | Laplace with rate lambda / sigma | lambda^2 ~ Gamma(1, rate 1 / (4 V)) |
#'
#' V is the sum of the columns' variances, which after standardising is their number. Under either
#' default, the ratio of noise variance to expected signal variance is exponential with mean 2, so
#' the share of variance explained lies between 0.12 and 0.95 with prior probability 0.95, for any
#' number of columns. With more columns than rows, the data say little about that share, and sigma
#' depends on this prior.
#'
#' With `lambda` fixed, the ridge's draws are independent. They are shifted to have the exact
#' posterior mean, so that `coef()` minimises the sum of `weights * residuals^2` plus `lambda` times
#' that of `(s * beta)^2`. Here s is each column's (weighted) standard deviation, or 1 with
#' `standardize = FALSE`.
#'
#' @section Predictors:
#' A factor, ordered or not, becomes the dummies that [makeind()] gives. With three or more levels
#' each has a coefficient, and the data fix only their differences, which are better known than the
#' separate intervals suggest. A constant column gets the coefficient 0. A missing or infinite
#' predictor is an error, in new rows too, and so is a new level. A new row in which every predictor
#' is missing gets `NA`.
#'
#' @section Cost:
#' The data are reduced once, by a singular value decomposition, to r = min(n, p) rows. After that a
#' sweep of the lasso takes time in proportion to r^2 p, and a draw of the ridge to r p.
#'
#' @param x Matrix, data frame or vector of predictors.
#' @param y Numeric vector, the response. Two classes are fitted as 0 and 1.
#' @param lambda Positive number, the strength of the shrinkage, or `NULL` to learn it.
#' @param sigma Positive number, the standard deviation of the errors, or `NULL` to learn it.
#' @param lambda.prior Numeric vector, the shape and rate of the gamma prior on lambda for the
#'   ridge, and on lambda^2 for the lasso. `NULL` gives the defaults below.
#' @param standardize Logical: scale each column to unit standard deviation? `FALSE` only centres.
#' @param weights Numeric vector of precisions: row i has variance `sigma^2 / weights[i]`. Zero
#'   leaves a row out of the fit. Under the default prior, rescaling them changes only the units of
#'   sigma and lambda.
#' @param offset Numeric vector, a known addition to each row's mean. Fitted and predicted values
#'   include it.
#' @param ndpost,nskip Whole numbers. Each chain runs `nskip` sweeps of burn-in, then `ndpost`.
#' @param formula Formula such as `y ~ .`. It can transform variables, remove them with `-` and hold
#'   `offset()`, under the rules in [bart()]. Interactions have the meaning that [lm()] gives them.
#'   There is always an intercept.
#' @param na.action Function that deals with missing values in the response; the default is
#'   `getOption("na.action")`.
#' @param ... For the formula method, any argument from `lambda` on. An unknown name is an error.
#' @inheritParams bart
#'
#' @return A list of class `c("bayes_ridge", "rustbart_linear")` or
#' `c("bayes_lasso", "rustbart_linear")` that [base::saveRDS()] stores whole.
#'
#' | Component | Content |
#' |---|---|
#' | `beta` | The draws of the coefficients, draws by columns. |
#' | `intercept`, `sigma`, `lambda` | Their draws; a fixed value is repeated. |
#' | `chain` | The chain behind each draw. |
#' | `lambda.prior` | The shape and rate that were used, if lambda was learned. |
#' | `y`, `x.train`, `call` | The training data and the call. |
#'
#' @references
#' Park, T. and Casella, G. (2008). The Bayesian lasso. *Journal of the American Statistical
#' Association*, 103(482), 681-686.
#' @seealso [linear-methods], [predict.bart()]
#' @examples
#' set.seed(1)
#' fit <- bayes_lasso(mpg ~ ., mtcars)
#' summary(fit)
#' predict(fit, mtcars[1:3, ], interval = "prediction")
#'
#' coef(bayes_ridge(mtcars[c("wt", "hp")], mtcars$mpg, lambda = 2))
#' @export
bayes_ridge <- function(x, ...) {
  UseMethod("bayes_ridge", dispatch_on(x, ...))
}

#' @rdname bayes_ridge
#' @export
bayes_lasso <- function(x, ...) {
  UseMethod("bayes_lasso", dispatch_on(x, ...))
}

#' @rdname bayes_ridge
#' @export
bayes_ridge.default <- function(
  x,
  y,
  lambda = NULL,
  sigma = NULL,
  lambda.prior = NULL,
  standardize = TRUE,
  weights = NULL,
  offset = NULL,
  ndpost = 1000,
  nskip = 200,
  keepevery = 1,
  nchain = 4,
  nthread = NULL,
  verbose = TRUE,
  ...
) {
  check_dots_empty(...)
  settings <- c(
    check_linear_prior(lambda, sigma, lambda.prior),
    check_run(ndpost, check_count(nskip, min = 0), keepevery, nchain),
    list(
      model = called_generic(),
      standardize = check_flag(standardize),
      nthread = check_threads(nthread),
      verbose = check_flag(verbose)
    )
  )
  training <- as_training(x, y, weights, offset, y_name = "y", x_name = "x")
  fit_linear(training, settings, tidy_call(match.call(), settings$model))
}

#' @rdname bayes_ridge
#' @export
bayes_lasso.default <- bayes_ridge.default

#' @rdname bayes_ridge
#' @export
bayes_ridge.formula <- function(
  formula,
  data = NULL,
  subset,
  weights,
  na.action = NULL,
  ...,
  offset
) {
  check_exact_names()
  arguments <- row_arguments()
  check_intercept(formula[[length(formula)]])
  training <- formula_training(formula, data, arguments, na.action, linear = TRUE)
  fit <- get(called_generic())(x = training, y = NULL, ...)
  fit$call <- tidy_call(match.call(), called_generic())
  fit
}

#' @rdname bayes_ridge
#' @export
bayes_lasso.formula <- bayes_ridge.formula

# The two models share their methods, which dispatch tells whose they are.
called_generic <- function() {
  parent.frame()$.Generic
}

check_linear_prior <- function(lambda, sigma, lambda.prior) {
  if (!is.null(lambda.prior)) {
    if (!is.null(lambda)) {
      abort("Give {.arg lambda} to fix it or {.arg lambda.prior} to learn it, not both.")
    }
    if (!is.numeric(lambda.prior) || length(lambda.prior) != 2) {
      abort("{.arg lambda.prior} must be a shape and a rate, not {describe(lambda.prior)}.")
    }
    if (!is.null(names(lambda.prior))) {
      lambda.prior <- lambda.prior[order_by_name(lambda.prior, c("shape", "rate"))]
    }
    lambda.prior <- vapply(lambda.prior, check_number, 0, 0, open = TRUE, name = "lambda.prior")
  }
  list(
    lambda = if (!is.null(lambda)) check_number(lambda, 0, open = TRUE),
    sigma = if (!is.null(sigma)) check_number(sigma, 0, open = TRUE),
    lambda.prior = lambda.prior
  )
}
