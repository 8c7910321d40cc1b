# The residual and normal-quantile panels of a fit.

# Further out, a probability rounds to 1.
farthest_score <- 8

# For the training rows at `numbers`, the normal score of the probability that a response is below
# theirs (Dunn and Smyth 1996). Where the response is discrete or censored, that probability is
# drawn between its values at the two ends.
quantile_residuals <- function(fit, numbers) {
  spans <- family_of(fit)$spans(fit) %||%
    abort(
      "The classes of family {.val {fit$family}} have no order, and so no residual plot.",
      i = "Use {.code which = \"fit\"} for their calibration."
    )
  below <- function(ends) {
    rows <- list(y = replace(ends, ends == Inf, 0), weights = spans$trials %||% own_weights(fit))
    found <- c(summarise_training(fit, list(quantity = "cdf", output = "means"), numbers, rows))
    replace(found, ends[numbers] == Inf, 1)
  }
  chances <- below(spans$upper)
  if (!identical(spans$lower, spans$upper)) {
    # A seed of its own leaves the user's stream alone, and gives the same plot each time. A small
    # one could be the seed that simulated the data, whose own uniforms would then come back.
    shares <- c(simulate_with_seed(715827883, stats::runif(length(numbers))))
    chances <- shares * chances + (1 - shares) * below(spans$lower)
  }
  pmin(pmax(stats::qnorm(pmin(pmax(chances, 0), 1)), -farthest_score), farthest_score)
}

# Positions of at most `most` of `values`, and besides them the most extreme.
thin_residuals <- function(values, most = 5000) {
  ranked <- order(values)
  unique(c(
    sample_rows(seq_along(values), most),
    utils::head(ranked, 100),
    utils::tail(ranked, 100)
  ))
}

plot_residuals <- function(fit, cols, ...) {
  family <- family_of(fit)
  rows <- informative_rows(fit)
  if (family$identity && fit$link.count == 1) {
    means <- fitted_means(fit)[rows]
    residuals <- (fit$y[rows] - means) * sqrt(fit$weights[rows] %||% 1)
    label <- if (is.null(fit$weights)) "Residual" else "Residual times root of weight"
  } else {
    residuals <- quantile_residuals(fit, rows)
    means <- c(summarise_training(fit, list(quantity = "link", output = "means"), rows))
    label <- "Quantile residual"
  }
  along <- if (family$identity) "value" else name_quantity(fit, list(type = "link"))
  frame <- list(
    xlim = range(means),
    ylim = range(residuals, 0),
    xlab = paste("Fitted", along),
    ylab = label
  )
  open_fitted(frame, ...)
  graphics::abline(h = 0, lty = 2, col = "grey40")
  shown <- thin_residuals(residuals)
  graphics::points(means[shown], residuals[shown], col = cols[[1]], pch = 16, cex = 0.5)
  graphics::lines(stats::lowess(means, residuals, iter = 0), col = cols[[2]], lwd = 1.5)
}

plot_normal_quantiles <- function(fit, cols, ...) {
  residuals <- quantile_residuals(fit, informative_rows(fit))
  scores <- stats::qqnorm(residuals, plot.it = FALSE)$x
  frame <- list(
    xlim = range(scores),
    ylim = range(residuals),
    xlab = "Normal quantile",
    ylab = "Quantile residual"
  )
  open_fitted(frame, ...)
  stats::qqline(residuals, lty = 2, col = "grey40")
  shown <- thin_residuals(residuals)
  graphics::points(scores[shown], residuals[shown], col = cols[[1]], pch = 16, cex = 0.5)
}
