#' Methods for a ridge or lasso fit
#'
#' `coef()` gives the posterior means, intercept first, `confint()` their equal-tailed credible
#' intervals and `vcov()` their posterior covariance. `summary()` tabulates them with sigma and
#' lambda. `plot()` draws each coefficient with its interval. `posterior::as_draws()` gives the
#' draws of the coefficients, and of sigma and lambda if they were learned, by chain.
#'
#' [predict()][predict.bart] and the [standard methods][rustbart-methods] (`fitted()`,
#' `residuals()`, `sigma()`, `nobs()`, `simulate()`, `update()`, `formula()`, `terms()` and
#' `model.frame()`) work as they do for [bart()].
#'
#' @param object,x A fit from [bayes_ridge()] or [bayes_lasso()].
#' @param parm Vector of the names or positions of coefficients. The default is all of them, but
#'   for `plot()` the 30 slopes whose means are the most standard deviations from zero.
#' @param complete Logical: include aliased coefficients? The prior leaves none, so both agree.
#' @param level Number, the probability inside each interval.
#' @param ... For `plot()`, graphical arguments such as `main`. `print()` ignores it. Otherwise
#'   it must be empty.
#' @return As the generic describes. The summary's `coefficients` are a data frame with columns
#'   `estimate`, `sd`, `lwr` and `upr`; `plot()` invisibly returns the rows that it drew.
#' @examples
#' set.seed(1)
#' fit <- bayes_ridge(mpg ~ wt + hp + qsec, mtcars)
#' coef(fit)
#' confint(fit, "wt", level = 0.9)
#' plot(fit)
#' @name linear-methods
#' @exportS3Method stats::coef
coef.rustbart_linear <- function(object, complete = TRUE, ...) {
  check_dots_empty(...)
  check_flag(complete)
  colMeans(coefficient_draws(object))
}

coefficient_draws <- function(object, parm = NULL) {
  object <- open_fit(object)
  draws <- cbind(`(Intercept)` = object$intercept, object$beta)
  if (is.null(parm)) {
    return(draws)
  }
  draws[, match_positions(parm, colnames(draws)), drop = FALSE]
}

#' @rdname linear-methods
#' @exportS3Method stats::confint
confint.rustbart_linear <- function(object, parm = NULL, level = 0.95, ...) {
  check_dots_empty(...)
  ends <- interval_ends(check_probability(level))
  draws <- coefficient_draws(object, parm)
  structure(
    t(column_quantiles(draws, ends)),
    dimnames = list(colnames(draws), interval_labels(ends))
  )
}

# As confint() names its columns.
interval_labels <- function(ends) {
  paste(format(100 * ends, trim = TRUE, scientific = FALSE, digits = 3), "%")
}

#' @rdname linear-methods
#' @exportS3Method stats::vcov
vcov.rustbart_linear <- function(object, complete = TRUE, ...) {
  check_dots_empty(...)
  check_flag(complete)
  stats::cov(coefficient_draws(object))
}

coefficient_table <- function(object, level, parm = NULL) {
  draws <- coefficient_draws(object, parm)
  table <- summarise_columns(draws, check_probability(level))
  table$sd <- unname(apply(draws, 2, stats::sd))
  rownames(table) <- make.unique(colnames(draws))
  table[c("estimate", "sd", "lwr", "upr")]
}

#' @rdname linear-methods
#' @export
summary.rustbart_linear <- function(object, level = 0.95, ...) {
  check_dots_empty(...)
  structure(
    list(
      coefficients = coefficient_table(object, level),
      level = level,
      description = describe_linear(object)
    ),
    class = "summary.rustbart_linear"
  )
}

#' @export
print.summary.rustbart_linear <- function(x, ...) {
  writeLines(c(x$description, "", sprintf("Coefficients, with %ss:", interval_words(x$level))))
  print(x$coefficients, digits = 3)
  invisible(x)
}

#' @rdname linear-methods
#' @export
print.rustbart_linear <- function(x, ...) {
  means <- stats::coef(x)
  most <- 20
  writeLines(c(describe_linear(x), "", "Posterior means:"))
  print(utils::head(means, most), digits = 3)
  if (length(means) > most) {
    writeLines(sprintf("... and %s more; see coef().", format_count(length(means) - most)))
  }
  invisible(x)
}

describe_linear <- function(x) {
  describe_parameter <- function(name) {
    fixed <- x$settings[[name]]
    if (is.null(fixed)) describe_draws(name, x[[name]]) else sprintf("%s: fixed at %g", name, fixed)
  }
  c(
    if (inherits(x, "bayes_lasso")) "Bayesian lasso" else "Bayesian ridge regression",
    describe_training(x),
    paste(count_of(length(x$chain), "draw"), "from", count_of(x$settings$nchain, "chain")),
    describe_parameter("sigma"),
    describe_parameter("lambda")
  )
}

#' @rdname linear-methods
#' @export
plot.rustbart_linear <- function(x, parm = NULL, level = 0.95, ...) {
  table <- coefficient_table(x, level, parm)
  label <- paste("Mean and", interval_words(level))
  if (is.null(parm)) {
    slopes <- table[-1, ]
    table <- slopes[sort(utils::head(order(-abs(slopes$estimate / slopes$sd)), 30)), ]
    if (nrow(table) < nrow(slopes)) {
      label <- sprintf("%s (%d of %s)", label, nrow(table), format_count(nrow(slopes)))
    }
  }
  plot_estimates(table, rownames(table), list(xlab = label), ..., reference = 0)
  invisible(table)
}

#' @rdname linear-methods
#' @exportS3Method posterior::as_draws
as_draws.rustbart_linear <- function(x, ...) {
  learned <- Filter(function(name) is.null(x$settings[[name]]), c("sigma", "lambda"))
  draws <- cbind(do.call(cbind, x[learned]), coefficient_draws(x))
  # A predictor can be called sigma too.
  colnames(draws) <- make.unique(colnames(draws))
  draws_by_chain(draws, x$chain)
}
