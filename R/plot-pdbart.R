#' Plot partial dependence
#'
#' For [pdbart()], a panel for each variable with the posterior median, an interval and a rug of
#' training values, all on one vertical scale. For [pd2bart()], an image of the median with
#' contours, or with its values in the cells if a variable is a factor. Panels go in the current
#' layout.
#'
#' @param x The result of [pdbart()] or [pd2bart()].
#' @inheritParams pdbart
#' @param cols Vector of two colours, for the medians and the intervals.
#' @param contour.color String, the colour of the contours.
#' @param justmedian Logical. `FALSE` divides the page in three, to show both ends of the interval
#'   too.
#' @param col Vector of the image's colours, from low to high.
#' @param ... Graphical arguments such as `main`, `xlab` and `ylim`.
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' fit <- bart(mpg ~ wt + hp + qsec, mtcars)
#' plot(pdbart(fit, pl = FALSE), xind = "wt", ylab = "Miles per gallon")
#' plot(pd2bart(fit, pl = FALSE), justmedian = FALSE)
#' @name plot.pdbart
#' @export
plot.rustbart_pdbart <- function(
  x,
  xind = seq_along(x$fd),
  plquants = c(0.05, 0.95),
  cols = c("black", "#0072B2"),
  ...
) {
  xind <- pick_variables(xind, x$xlbs)
  cols <- rep_len(cols, 2)
  tables <- lapply(x$fd, quantile_table, plquants)
  for (j in xind) {
    frame <- list(ylim = range(unlist(tables)), xlab = x$xlbs[[j]], ylab = "Partial dependence")
    plot_dependence(x$levs[[j]], tables[[j]], dimnames(x$fd[[j]])[[3]], frame, cols, ...)
    if (is_continuous(x$levs[[j]])) {
      training <- sort(as_double(variable_values(x$fit, x$xlbs[[j]])))
      # Evenly spaced ranks show the density as well as all rows would.
      graphics::rug(evenly_spaced(training, 100), 0.02, col = "grey40", quiet = TRUE)
    }
  }
  invisible(x)
}

# A curve for each of `labels`, if a row has several values.
plot_dependence <- function(values, table, labels, frame, cols, ..., col = cols[[1]]) {
  if (length(labels) > 1) {
    groups <- rep(labels, each = length(values))
    return(plot_bands(rep(values, length(labels)), table, groups, frame, ...))
  }
  plot_bands(values, table, NULL, frame, ..., col = col, fill = cols[[2]])
}

quantile_table <- function(draws, plquants) {
  ends <- check_plquants(plquants)
  quantiles <- column_quantiles(matrix(draws, nrow(draws)), c(ends[[1]], 0.5, ends[[2]]))
  list(lwr = quantiles[1, ], estimate = quantiles[2, ], upr = quantiles[3, ])
}

#' @rdname plot.pdbart
#' @export
plot.rustbart_pd2bart <- function(
  x,
  plquants = c(0.05, 0.95),
  contour.color = "white",
  justmedian = TRUE,
  ...,
  col = grDevices::hcl.colors(80, "viridis")[1:64]
) {
  surfaces <- quantile_table(x$fd, plquants)
  ends <- sprintf("%g%% quantile", 100 * sort(plquants))
  names(surfaces) <- c(ends[[1]], "Median", ends[[2]])
  if (check_flag(justmedian)) {
    surfaces <- surfaces[2]
  } else {
    local_panels(1, 3)
  }
  for (j in seq_along(surfaces)) {
    frame <- list(xlab = x$xlbs[[1]], ylab = x$xlbs[[2]], main = names(surfaces)[[j]])
    plot_surface(x$levs, surfaces[[j]], frame, range(unlist(surfaces)), col, contour.color, ...)
  }
  invisible(x)
}

plot_surface <- function(values, heights, frame, span, colours, ink, ..., zlim = span) {
  places <- lapply(values, axis_places)
  sorted <- lapply(places, function(along) sort(unique(along)))
  cells <- Map(match, sorted, places)
  heights <- matrix(heights, length(places[[1]]))[cells[[1]], cells[[2]], drop = FALSE]
  edges <- Map(cell_edges, sorted, lapply(values, is_continuous))
  axes <- c(axis_defaults(values[[1]], "x"), axis_defaults(values[[2]], "y"))
  open_fitted(c(frame, axes, xaxs = "i", yaxs = "i"), ...)
  graphics::image(edges[[1]], edges[[2]], heights, zlim = zlim, col = colours, add = TRUE)
  Map(draw_axis, values, 1:2)
  key <- paste("Colours span", paste(format_values(zlim), collapse = " to "))
  graphics::mtext(key, line = 0.2, cex = 0.8 * graphics::par("cex"))
  if (all(vapply(values, is_continuous, NA))) {
    if (diff(range(heights)) > 0) {
      graphics::contour(
        sorted[[1]],
        sorted[[2]],
        heights,
        zlim = zlim,
        col = ink,
        labcex = 0.7 * graphics::par("cex"),
        vfont = NULL,
        add = TRUE
      )
    }
  } else {
    label_cells(edges, heights, diff(zlim), ink)
  }
  graphics::box()
}

# Cells meet halfway between values. The outer ones end at the value, or for categories beyond it.
cell_edges <- function(places, continuous) {
  ends <- range(places) + if (continuous) 0 else c(-0.5, 0.5)
  c(ends[[1]], places[-1] - diff(places) / 2, ends[[2]])
}

# Writes each height in its cell, to about a hundredth of `span`, if the cell has room.
label_cells <- function(edges, heights, span, ink) {
  labels <- format(round(heights, if (span > 0) 1 - floor(log10(span)) else 3), trim = TRUE)
  centres <- lapply(edges, function(edge) edge[-1] - diff(edge) / 2)
  fits <- outer(
    diff(edges[[1]]) > max(abs(graphics::strwidth(labels, cex = 0.7))),
    diff(edges[[2]]) > max(abs(graphics::strheight(labels, cex = 0.7))),
    `&`
  )
  x <- centres[[1]][row(heights)]
  graphics::text(x, centres[[2]][col(heights)], ifelse(fits, labels, ""), col = ink, cex = 0.7)
}
