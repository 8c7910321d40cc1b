# What all plots share.

# Okabe and Ito's colours, which colour-blind readers can tell apart, without black and yellow.
plot_colours <- function(count) {
  rep_len(c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"), count)
}

# Opens a plot with `defaults` for its limits and labels, which the user's `...` override.
open_plot <- function(defaults, ...) {
  defaults[...names()] <- NULL
  do.call(graphics::plot.default, c(list(x = NA, y = NA), defaults, list(...)), quote = TRUE)
}

# Divides the page until the caller returns. Setting mfrow resets cex and mex, so those return too.
local_panels <- function(rows, columns, frame = parent.frame()) {
  previous <- graphics::par(c("mfrow", "cex", "mex"))
  do.call(on.exit, list(as.call(list(graphics::par, previous)), add = TRUE), envir = frame)
  graphics::par(mfrow = c(rows, columns))
}

check_plquants <- function(plquants) {
  if (
    !is.numeric(plquants) ||
      length(plquants) != 2 ||
      anyNA(plquants) ||
      any(plquants < 0 | plquants > 1)
  ) {
    abort("{.arg plquants} must be two probabilities, not {describe(plquants)}.")
  }
  sort(plquants)
}

# A row for each of `probabilities`, and a column for each column of `draws`.
column_quantiles <- function(draws, probabilities) {
  matrix(apply(draws, 2, stats::quantile, probabilities, names = FALSE), length(probabilities))
}
