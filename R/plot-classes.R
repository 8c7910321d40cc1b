# The calibration of a fit to classes.

# For the `shown` columns of some `class_outcomes()`, the observed share against the fitted
# probability. Beyond six classes the colours run out, and they are pooled.
plot_calibration <- function(outcomes, shown, plquants, cols, ...) {
  trials <- rowSums(outcomes$counts)
  sets <- if (length(shown) > most_groups) list(shown) else as.list(shown)
  curves <- lapply(sets, function(columns) {
    bins <- calibration_bins(
      c(outcomes$chances[, columns]),
      c(outcomes$counts[, columns]),
      rep(trials, length(columns))
    )
    # Jeffreys' interval, which for a share of 0 or 1 reaches it.
    end <- function(p) stats::qbeta(p, bins$events + 0.5, bins$trials - bins$events + 0.5)
    share <- bins$events / bins$trials
    list(
      x = bins$chance,
      y = share,
      lwr = pmin(end(plquants[[1]]), share),
      upr = pmax(end(plquants[[2]]), share)
    )
  })
  limits <- range(unlist(curves))
  ylab <- paste("Observed share and", interval_words(diff(plquants)))
  xlab <- "Fitted probability of the training rows"
  open_fitted(list(xlim = limits, ylim = limits, xlab = xlab, ylab = ylab), ...)
  graphics::abline(0, 1, lty = 2, col = "grey40")
  several <- length(curves) > 1
  colours <- if (several) plot_colours(length(curves)) else cols[[1]]
  for (j in seq_along(curves)) {
    curve <- curves[[j]]
    bars <- if (several) colours[[j]] else cols[[2]]
    graphics::segments(curve$x, curve$lwr, curve$x, curve$upr, col = bars, lwd = 0.7)
    graphics::lines(curve$x, curve$y, type = "o", col = colours[[j]], pch = 16, cex = 0.8)
  }
  if (several) {
    labels <- cli::ansi_strtrim(encodeString(colnames(outcomes$chances)[shown]), 20)
    graphics::legend("topleft", legend = labels, col = colours, pch = 16, cex = 0.7, bty = "n")
  }
}

# Each bin's mean `chance`, `events` and `trials`. The bins hold equal parts of the variance, so
# that the many rows that are nearly certain do not take them all. Equal chances share a bin.
calibration_bins <- function(chances, events, trials) {
  rows <- which(trials > 0)
  rows <- rows[order(chances[rows])]
  variance <- cumsum((trials * (chances * (1 - chances) + 0.01))[rows])
  total <- variance[[length(rows)]]
  count <- min(max(round(sqrt(total)), 3), 10)
  bin <- ceiling(count * (variance / total))[match(chances[rows], chances[rows])]
  sums <- rowsum(cbind(chances * trials, events, trials)[rows, , drop = FALSE], bin)
  list(chance = sums[, 1] / sums[, 3], events = sums[, 2], trials = sums[, 3])
}
