# The rootogram of a fit to counts.

# Bars for the rows with each count, and for how many the fit's replicates of the data have there.
plot_rootogram <- function(fit, plquants, cols, ...) {
  rows <- weighted_rows(fit)
  weights <- row_frequencies(fit)[rows]
  y <- fit$y[rows]
  starts <- count_bins(y)
  heights <- function(counts) {
    bins <- c(findInterval(counts, starts), seq_along(starts))
    sqrt(c(rowsum(c(weights, numeric(length(starts))), bins)))
  }
  draws <- evenly_spaced(seq_along(fit$chain), min(max(1e7 %/% length(y), 20), 200))
  # A seed of its own leaves the user's stream alone, and gives the same plot each time.
  replicates <- simulate_with_seed(1, ask_draws(fit, list(quantity = "random"), draws))
  expected <- matrix(apply(replicates[, rows, drop = FALSE], 1, heights), length(starts))
  ends <- column_quantiles(t(expected), plquants)
  observed <- heights(y)
  at <- seq_along(starts)
  frame <- list(
    xlim = c(0.5, length(at) + 0.5),
    ylim = c(0, 1.15 * max(observed, ends)),
    xaxt = "n",
    xlab = if (all(diff(starts) == 1)) "Count" else "Count, from",
    ylab = "Square root of the number of rows"
  )
  open_fitted(frame, ...)
  graphics::axis(1, at, paste0(format_count(starts), ifelse(at == length(at), "+", "")))
  graphics::rect(at - 0.45, 0, at + 0.45, observed, col = "grey85", border = NA)
  graphics::segments(at, ends[1, ], at, ends[2, ], col = cols[[2]])
  graphics::points(at, sqrt(rowMeans(expected^2)), col = cols[[1]], pch = 16, cex = 0.8)
  graphics::legend(
    "topright",
    c("Observed", paste("Fitted, with", interval_words(diff(plquants)))),
    col = c("grey85", cols[[1]]),
    pch = 15:16,
    cex = 0.8,
    bty = "n"
  )
}

# The least count in each bar. The bars are equally wide, but the first and last take the far tails.
count_bins <- function(y) {
  ends <- stats::quantile(y, c(0.005, 0.99), names = FALSE, type = 1) + 0:1
  starts <- if (diff(ends) <= 40) seq(ends[[1]], ends[[2]]) else pretty(ends, 25)
  unique(c(0, starts))
}
