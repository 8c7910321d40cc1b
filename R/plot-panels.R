# What all plots share.

# Okabe and Ito's colours, which colour-blind readers can tell apart, without black and yellow.
plot_colours <- function(count) {
  rep_len(c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"), count)
}

# The number of colours in `plot_colours()`.
most_groups <- 6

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

# Draws each row of `table`, from the top down, as a dot at `estimate` on a line from `lwr` to
# `upr`. `defaults` and `...` are as in `open_plot()`, and `reference` places a dashed vertical
# line.
plot_estimates <- function(
  table,
  labels,
  defaults,
  ...,
  reference = NULL,
  col = plot_colours(1),
  pch = 16
) {
  if (nrow(table) == 0) {
    abort("The table has no rows to plot.")
  }
  frame <- list(xlim = range(table$estimate, table$lwr, table$upr, reference, finite = TRUE))
  heights <- open_lines(labels, utils::modifyList(frame, defaults), ..., reference = reference)
  graphics::segments(table$lwr, heights, table$upr, heights, col = col, lwd = 1.5)
  graphics::points(table$estimate, heights, col = col, pch = pch)
  graphics::box()
}

# Opens a plot with a line for each of `labels`, from the top down, and gives their heights. The
# margin stays wide until the caller returns.
open_lines <- function(labels, frame, ..., reference = NULL) {
  heights <- rev(seq_along(labels))
  # The size of a panel is known only once it is open.
  graphics::plot.new()
  room <- c(0.45 * graphics::par("fin")[[1]], graphics::par("pin")[[2]] / length(labels))
  fitted <- fit_labels(labels, room[[1]], room[[2]])
  previous <- graphics::par("mar")
  restore <- as.call(list(graphics::par, mar = previous))
  do.call(on.exit, list(restore, add = TRUE), envir = parent.frame())
  # The lines beyond the labels hold the ticks, and a `ylab` if there is one.
  beyond <- if ("ylab" %in% c(names(frame), ...names())) 3 else 1.5
  graphics::par(mar = replace(previous, 2, fitted$width / margin_line() + beyond), new = TRUE)
  lines <- list(ylim = c(0.5, length(labels) + 0.5), yaxs = "i", yaxt = "n")
  open_sideways(utils::modifyList(lines, frame), ...)
  graphics::abline(h = heights, col = "grey92")
  graphics::abline(v = reference, lty = 2, col = "grey40")
  graphics::axis(2, heights, fitted$labels, las = 1, cex.axis = fitted$cex, gap.axis = 0)
  heights
}

# As `open_plot()`, shrinking default titles that would run off the panel.
open_fitted <- function(defaults, ...) {
  graphics::plot.new()
  graphics::par(new = TRUE)
  centre <- colMeans(matrix(graphics::par("plt"), 2))
  room <- 1.9 * pmin(centre, 1 - centre) * graphics::par("fin")
  own <- defaults[setdiff(names(defaults), ...names())]
  largest <- function(title, side, font = 1) {
    room[[side]] / graphics::strwidth(own[[title]] %||% "", "inches", font = font)
  }
  sizes <- list(
    cex.lab = min(graphics::par("cex.lab"), largest("xlab", 1), largest("ylab", 2)),
    cex.main = min(graphics::par("cex.main"), largest("main", 1, font = 2))
  )
  open_plot(utils::modifyList(sizes, defaults), ...)
}

# As `open_fitted()`, with `ylab` at the outer edge of the margin, clear of long labels.
open_sideways <- function(defaults, ..., ylab = defaults$ylab) {
  open_fitted(defaults[names(defaults) != "ylab"], ..., ylab = "")
  graphics::title(ylab = ylab, line = graphics::par("mar")[[2]] - 1.3)
}

# The inches in one line of a margin.
margin_line <- function() {
  graphics::par("cin")[[2]] * graphics::par("cex") * graphics::par("mex")
}

# Wraps and shrinks `labels` until each fits `width` by `height` inches. Returns the `labels`, their
# `cex` and the `width` that they take. Height alone never shrinks them below half size, since
# axis() leaves out labels that overlap.
fit_labels <- function(labels, width, height) {
  measure <- function(labels) {
    needs <- max(graphics::strwidth(labels, "inches"))
    tall <- max(graphics::strheight(labels, "inches")) + 0.3 * margin_line()
    cex <- min(1, width / needs, height / tall)
    list(labels = labels, score = cex, cex = max(cex, min(0.5, width / needs)))
  }
  wrap <- function(lines) {
    wrapped <- strwrap(labels, max(nchar(labels, "width")) / lines + 6, simplify = FALSE)
    vapply(wrapped, paste, "", collapse = "\n")
  }
  labels <- paste(labels)
  options <- lapply(c(list(labels), lapply(2:4, wrap)), measure)
  best <- options[[which.max(vapply(options, `[[`, 0, "score"))]]
  # Devices round font sizes, so widths do not quite scale with cex.
  taken <- max(graphics::strwidth(best$labels, "inches", cex = best$cex))
  list(labels = best$labels, cex = best$cex, width = taken)
}
