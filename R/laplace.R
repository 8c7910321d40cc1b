#' Laplace's approximation
#'
#' Fits a normal distribution at the mode of an unnormalised density, with the curvature there,
#' and gives the log of the integral that this implies. For a log prior plus a log likelihood, that
#' is the log marginal likelihood. It is exact for a normal density.
#'
#' The work is done on the log scale, and in units that are learned from the function, so parameters
#' need no rescaling. The mode is the one uphill from `start`; other modes are not counted. It is an
#' error if there is no maximum, if the mode is on the boundary, or if the density is flat or has a
#' corner there.
#'
#' @param log_density Function of a numeric vector that returns one number: the log of the density,
#'   up to a constant. It can return `-Inf` or `NaN` outside its support.
#' @param start Numeric vector where the search begins. Its names are passed on and kept.
#' @param lower,upper Numeric vectors of bounds, outside which `log_density` is never called. In one
#'   dimension the normal is truncated to them, and the integral multiplied by the probability
#'   between them. In more they only limit the search, with a message if the normal spills over.
#'   If they and `start` have names, they are matched by name, and can leave parameters out.
#' @param ... For `laplace_approx()`, further arguments of `log_density`. For `plot()`, graphical
#'   arguments such as `main`. `print()` ignores it, and for `simulate()` it must be empty. A name
#'   that starts one of this function's own, such as `u`, needs that argument named in full too.
#' @return A list of class `"laplace_approx"` with the `mode`, the covariance matrix `vcov` and the
#'   `log_integral`. `simulate()` gives a data frame of draws from the approximation, with a column
#'   for each parameter. `plot()` lays it over the true curve; with several parameters, along each
#'   one with the others held at the mode.
#' @examples
#' # Stirling's formula for log(10!)
#' gamma <- laplace_approx(function(x) 10 * log(x) - x, start = 1)
#' c(gamma$log_integral, lfactorial(10))
#' plot(gamma)
#'
#' # A logistic regression with normal priors
#' log_posterior <- function(b) {
#'   chance <- plogis(b[["intercept"]] + b[["wt"]] * mtcars$wt)
#'   sum(dbinom(mtcars$am, 1, chance, log = TRUE), dnorm(b, 0, 10, log = TRUE))
#' }
#' fit <- laplace_approx(log_posterior, c(intercept = 0, wt = 0))
#' fit
#' simulate(fit, 3)
#' @export
laplace_approx <- function(log_density, start, lower = -Inf, upper = Inf, ...) {
  check_exact_names()
  if (!is.function(log_density)) {
    abort("{.arg log_density} must be a function, not {describe(log_density)}.")
  }
  if (!is.numeric(start) || length(start) == 0 || !all(is.finite(start))) {
    abort("{.arg start} must be one or more finite numbers, not {describe(start)}.")
  }
  lower <- check_bound(lower, start, -Inf)
  upper <- check_bound(upper, start, Inf)
  if (any(lower >= upper | start < lower | start > upper)) {
    abort("{.arg lower} must be below {.arg upper}, with {.arg start} between them.")
  }
  first <- check_log_density(log_density(start, ...))
  if (!is.finite(first)) {
    abort(
      "The log density is not finite at {.arg start}: it is {first}.",
      i = "Start where the density is above zero, and work with logs throughout."
    )
  }
  height <- bounded_density(function(x) log_density(x, ...), names(start), lower, upper)
  peak <- find_peak(height, as.double(start), lower, upper)
  result <- list(
    mode = stats::setNames(peak$mode, names(start)),
    vcov = structure(tcrossprod(peak$root), dimnames = list(names(start), names(start))),
    log_integral = height(peak$mode) +
      length(start) / 2 * log(2 * pi) +
      c(determinant(peak$root)$modulus),
    root = peak$root,
    lower = lower,
    upper = upper,
    log_density = height
  )
  if (is.null(names(start))) {
    dimnames(result$vcov) <- NULL
  }
  structure(allow_for_bounds(result), class = "laplace_approx")
}

# A parameter that named bounds leave out gets `none`.
check_bound <- function(bound, start, none, name = deparse(substitute(bound))) {
  force(name)
  count <- length(start)
  if (is.numeric(bound) && !is.null(names(bound)) && !is.null(names(start))) {
    if (anyDuplicated(names(bound))) {
      abort("{.arg {name}} names a parameter more than once.")
    }
    bound <- replace(rep(none, count), match_positions(names(bound), names(start), name), bound)
  }
  if (!is.null(names(bound)) && is.null(names(start)) && length(bound) < count) {
    abort("{.arg {name}} names a parameter, but {.arg start} has no names.")
  }
  if (!is.numeric(bound) || anyNA(bound) || !length(bound) %in% c(1, count)) {
    abort("{.arg {name}} must be one number, or one for each parameter, not {describe(bound)}.")
  }
  rep_len(as.double(bound), count)
}

check_log_density <- function(value) {
  if (!is_scalar_na(value) && (!is.numeric(value) || length(value) != 1)) {
    abort(
      "{.arg log_density} must return one number, not {describe(value)}.",
      i = "If it gives a term for each observation, add them up."
    )
  }
  as.double(value)
}

# The log density as a function that is -Inf wherever it is undefined or out of bounds. The search
# steps outside the support on purpose, so the warnings that follow say nothing to the user.
bounded_density <- function(log_density, names, lower, upper) {
  function(x) {
    if (!all(is.finite(x) & x >= lower & x <= upper)) {
      return(-Inf)
    }
    value <- check_log_density(suppressWarnings(log_density(stats::setNames(x, names))))
    if (is.na(value)) -Inf else value
  }
}

# The normal's probability below each parameter's bounds, in a column for each bound.
bound_probabilities <- function(x) {
  stats::pnorm((cbind(x$lower, x$upper) - x$mode) / sqrt(diag(x$vcov)))
}

allow_for_bounds <- function(result) {
  inside <- c(bound_probabilities(result) %*% c(-1, 1))
  if (length(inside) == 1) {
    result$log_integral <- result$log_integral + log(inside)
  } else if (min(inside) < 0.999) {
    inform(
      paste(
        "The normal puts {signif(100 * (1 - min(inside)), 2)}% of",
        "{.var {parameter_names(result)[[which.min(inside)]]}} outside its bounds."
      ),
      i = "With several parameters, the integral and the draws include that part.",
      i = "Transform the parameter, as with a log, so that it has no bounds."
    )
  }
  result
}

parameter_names <- function(x) {
  variable_names(column_names(t(x$mode)))
}

#' @rdname laplace_approx
#' @param x,object A result of `laplace_approx()`.
#' @export
print.laplace_approx <- function(x, ...) {
  writeLines(c("Laplace approximation", paste("Log integral:", format(x$log_integral))))
  table <- cbind(mode = x$mode, sd = sqrt(diag(x$vcov)))
  rownames(table) <- parameter_names(x)
  print(table, digits = 4)
  invisible(x)
}

#' @rdname laplace_approx
#' @param nsim Whole number of draws.
#' @inheritParams rustbart-methods
#' @exportS3Method stats::simulate
simulate.laplace_approx <- function(object, nsim = 1, seed = NULL, ...) {
  check_dots_empty(...)
  nsim <- check_count(nsim)
  count <- length(object$mode)
  simulate_with_seed(seed, {
    draws <- if (count == 1) {
      ends <- bound_probabilities(object)
      stats::qnorm(stats::runif(nsim, ends[[1]], ends[[2]]), object$mode, sqrt(c(object$vcov)))
    } else {
      object$mode + object$root %*% matrix(stats::rnorm(count * nsim), count)
    }
    draws <- matrix(draws, nsim, byrow = TRUE, dimnames = list(NULL, parameter_names(object)))
    new_frame(matrix_columns(draws), nsim)
  })
}

#' @rdname laplace_approx
#' @param which Vector of the names or positions of the parameters to plot, by default the first
#'   nine.
#' @export
plot.laplace_approx <- function(x, which = seq_len(min(length(x$mode), 9)), ...) {
  positions <- match_positions(which, parameter_names(x))
  if (length(positions) > 1) {
    shape <- sort(grDevices::n2mfrow(length(positions)))
    local_panels(shape[[1]], shape[[2]])
  }
  for (j in positions) {
    plot_slice(x, j, ...)
  }
  invisible(x)
}

plot_slice <- function(x, j, ...) {
  mode <- x$mode[[j]]
  # The standard deviation with the other parameters held still.
  spread <- 1 / sqrt(sum(solve(x$root, tol = 0)[, j]^2))
  ends <- c(max(mode - 4.5 * spread, x$lower[[j]]), min(mode + 4.5 * spread, x$upper[[j]]))
  grid <- seq(ends[[1]], ends[[2]], length.out = 301)
  heights <- vapply(grid, function(value) x$log_density(replace(x$mode, j, value)), 0)
  curves <- exp(cbind(heights - x$log_density(x$mode), -((grid - mode) / spread)^2 / 2))
  open_plot(
    list(
      xlim = ends,
      ylim = c(0, 1.2 * max(curves, na.rm = TRUE)),
      xlab = parameter_names(x)[[j]],
      ylab = "Density, relative to the mode"
    ),
    ...
  )
  colours <- plot_colours(2)
  graphics::matlines(grid, curves, col = colours, lty = 1:2, lwd = 2)
  graphics::legend(
    "top",
    c("True", "Laplace"),
    col = colours,
    lty = 1:2,
    lwd = 2,
    horiz = TRUE,
    bty = "n"
  )
}
