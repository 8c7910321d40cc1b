# Plots of estimates along one variable, and the axes that variables of each type need.

# Whether `values` have at least `fewest` distinct places on a number line.
is_continuous <- function(values, fewest = 2) {
  numbers <- is.numeric(values) || inherits(values, c("Date", "POSIXt", "difftime"))
  numbers && all(is.finite(as_double(values))) && length(unique(values)) >= fewest
}

# Where `values` go along an axis. Categories go in the order given.
axis_places <- function(values) {
  if (is_continuous(values)) as_double(values) else seq_along(values)
}

# The `defaults` of `open_plot()` that leave the `axis` ("x" or "y") to `draw_axis()` if plain
# numbers would not do.
axis_defaults <- function(values, axis) {
  continuous <- is_continuous(values)
  limits <- range(axis_places(values)) + if (continuous) 0 else c(-0.5, 0.5)
  style <- if (continuous && is.numeric(values)) graphics::par(paste0(axis, "axt")) else "n"
  stats::setNames(list(limits, style), paste0(axis, c("lim", "axt")))
}

# Names of categories stay inside the caller's margin, along the axis or across it.
draw_axis <- function(values, side) {
  if (is_continuous(values)) {
    if (!is.numeric(values)) {
      graphics::Axis(values, side = side)
    }
    return(invisible())
  }
  labels <- format_values(values)
  spacing <- graphics::par("pin")[[side]] / (length(values) + 0.2)
  along <- fit_labels(labels, 0.9 * spacing, 2.2 * margin_line())
  across <- fit_labels(labels, 2.2 * margin_line(), spacing)
  lengthwise <- along$cex >= across$cex
  best <- if (lengthwise) along else across
  graphics::axis(
    side,
    seq_along(values),
    best$labels,
    cex.axis = best$cex,
    las = if (lengthwise) 0 else 2,
    padj = if (lengthwise) 2 - side else 0.5,
    mgp = c(3, if (side == 1 && lengthwise) 0.3 else 0.7, 0),
    tcl = -0.3,
    gap.axis = 0
  )
}

in_order_seen <- function(groups, count) {
  groups <- groups %||% character(count)
  factor(groups, unique(groups))
}

# Draws `estimate` in a band from `lwr` to `upr` against `along`, a curve for each of the labels in
# `groups`. Categories get a dot and a line instead.
plot_bands <- function(
  along,
  table,
  groups,
  defaults,
  ...,
  reference = NULL,
  col = NULL,
  fill = col,
  pch = 16
) {
  sets <- split(seq_along(along), in_order_seen(groups, length(along)))
  col <- rep_len(col %||% plot_colours(length(sets)), length(sets))
  fill <- rep_len(fill, length(sets))
  ylim <- range(table$lwr, table$upr, reference)
  # Headroom for the legend.
  ylim[[2]] <- ylim[[2]] + if (length(sets) > 1) 0.06 * length(sets) * diff(ylim) else 0
  open_fitted(utils::modifyList(c(axis_defaults(along, "x"), list(ylim = ylim)), defaults), ...)
  draw_axis(along, 1)
  graphics::abline(h = reference, lty = 2, col = "grey40")
  places <- axis_places(along)
  for (j in seq_along(sets)) {
    rows <- sets[[j]][order(places[sets[[j]]])]
    ends <- lapply(table[c("estimate", "lwr", "upr")], `[`, rows)
    draw_band(places[rows], ends, is_continuous(along), col[[j]], fill[[j]], lty = j, pch = pch)
  }
  if (length(sets) > 1) {
    key <- fit_labels(names(sets), 0.7 * graphics::par("pin")[[1]], margin_line())
    graphics::legend(
      "top",
      key$labels,
      col = col,
      lty = seq_along(sets),
      lwd = 1.5,
      cex = 0.85 * key$cex,
      bty = "n"
    )
  }
}

draw_band <- function(x, table, continuous, col, fill, lty, pch) {
  if (continuous) {
    shade <- grDevices::adjustcolor(fill, 0.2)
    graphics::polygon(c(x, rev(x)), c(table$lwr, rev(table$upr)), col = shade, border = NA)
    graphics::lines(x, table$estimate, col = col, lty = lty, lwd = 1.5)
  } else {
    graphics::segments(x, table$lwr, x, table$upr, col = fill, lwd = 1.5)
  }
  graphics::points(x, table$estimate, col = col, pch = pch, cex = if (continuous) 0.6 else 1)
}
