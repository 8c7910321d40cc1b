# The fitted survival of the training rows, against the estimate that needs no model.

plot_kaplan_meier <- function(fit, plquants, cols, ...) {
  counts <- row_frequencies(fit)
  rows <- weighted_rows(fit)
  seen <- observed_survival(fit$y[rows, , drop = FALSE], counts[rows])
  times <- seq(0, max(fit$y[rows, ][is.finite(fit$y[rows, ])]), length.out = 60)
  # At most 500 rows, evenly by their times and as often as they count.
  rows <- rows[order(fit$y[rows, "lower"])]
  if (length(rows) > 500) {
    rows <- rows[findInterval(stats::ppoints(500) * sum(counts), cumsum(counts[rows])) + 1]
    counts[] <- 1
  }
  draws <- evenly_spaced(seq_along(fit$chain), 200)
  request <- c(
    read_type(fit, "survival", times),
    list(output = "draws", which_draws = as.integer(draws))
  )
  curves <- summarise_training(fit, request, rows) %*% prop.table(counts[rows])
  curves <- matrix(curves, length(draws))
  ends <- column_quantiles(curves, plquants)
  frame <- list(xlim = range(times), ylim = 0:1, xlab = "Time", ylab = "Share surviving")
  open_fitted(frame, ...)
  band <- list(estimate = colMeans(curves), lwr = ends[1, ], upr = ends[2, ])
  draw_band(times, band, TRUE, cols[[1]], cols[[1]], lty = 1, pch = NA)
  steps <- c(1, seen$survival, min(seen$survival))
  graphics::lines(c(0, seen$time, max(times)), steps, type = "s", col = cols[[2]])
  graphics::legend(
    if (min(steps) > 0.4) "bottomleft" else "topright",
    c(seen$name, paste("Fitted, with", interval_words(diff(plquants)))),
    col = rev(cols),
    lwd = 1.5,
    cex = 0.8,
    bty = "n"
  )
}

# The `survival` just after each `time` at which an event can lie, by maximum likelihood.
observed_survival <- function(y, counts) {
  time <- sort(unique(y[is.finite(y[, "upper"]), "upper"]))
  # A row's event is at a time after its `first`, up to its `last`. One more lies past them all.
  first <- findInterval(y[, "lower"], time) - is_event(y)
  last <- findInterval(y[, "upper"], c(time, Inf))
  through <- function(places) {
    sorted <- order(places)
    reached <- findInterval(seq_len(length(time) + 1), places[sorted]) + 1
    function(values) c(0, cumsum(values[sorted]))[reached]
  }
  if (all(is_event(y) | is.infinite(y[, "upper"]))) {
    events <- diff(c(0, through(last)(counts * is_event(y))))
    at_risk <- sum(counts) - through(first + is_event(y) + 1)(counts)
    survival <- cumprod(1 - events / at_risk)[seq_along(time)]
    return(list(name = "Kaplan-Meier", time = time, survival = survival))
  }
  # Turnbull's iteration shares each row out among its times, by their current masses.
  begun <- through(first + 1)
  ended <- through(last + 1)
  mass <- rep(1 / (length(time) + 1), length(time) + 1)
  for (turn in 1:300) {
    below <- c(0, cumsum(mass))
    shares <- counts / (below[last + 1] - below[first + 1])
    mass <- mass * pmax(begun(shares) - ended(shares), 0) / sum(counts)
  }
  list(name = "Turnbull", time = time, survival = 1 - cumsum(mass)[seq_along(time)])
}
