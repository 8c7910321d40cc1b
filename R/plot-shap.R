#' Plot Shapley values
#'
#' * `"beeswarm"` shows every row's value for the leading variables. Colour gives the rank of the
#'   row's own value of a variable; it is grey for a missing value or an unordered factor.
#' * `"dependence"` shows one variable's values against the variable. Their spread at one place
#'   comes from interactions.
#' * `"waterfall"` goes from the baseline to one row's prediction, a variable at a time.
#'
#' The last two show intervals if `x` has intervals or draws. Above 2,000 rows, the first two show
#' 2,000 of them.
#'
#' @param x The result of [bart_shap()].
#' @param type String. The default is `"dependence"` if a `variable` is given, `"waterfall"` if a
#'   `row` is given or there is only one, and otherwise `"beeswarm"`.
#' @param variable String, for a dependence plot. The default is the leading variable.
#' @param row Whole number or name of the row, for a waterfall. The default is the first.
#' @param class String, the class to show if each has its own values. The default is the first.
#' @param top Whole number of leading variables to show. A waterfall adds up the others.
#' @param ... Graphical arguments, such as `main`.
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' shap <- bart_shap(bart(Ozone ~ ., airquality), interval = "credible")
#' plot(shap)
#' plot(shap, variable = "Temp")
#' plot(shap, row = 1)
#' @export
plot.rustbart_shap <- function(
  x,
  type = NULL,
  variable = NULL,
  row = NULL,
  class = NULL,
  top = 12,
  ...
) {
  shap <- shap_of_class(x, class)
  top <- check_count(top)
  given <- c(dependence = !is.null(variable), waterfall = !is.null(row))
  usual <- if (nrow(shap$fit) == 1) "waterfall" else "beeswarm"
  type <- check_choice(
    type %||% c(names(which(given)), usual)[[1]],
    c("beeswarm", names(given)),
    "type"
  )
  stray <- c("variable", "row")[given & names(given) != type]
  if (length(stray) > 0) {
    abort("{.arg {stray}} {?has/have} no part in a {type} plot.")
  }
  if (all(is.na(shap$fit))) {
    abort("There are no values to plot.")
  }
  ranked <- order(-colMeans(abs(shap$fit), na.rm = TRUE))
  switch(
    type,
    beeswarm = plot_beeswarm(shap, utils::head(ranked, top), ...),
    dependence = plot_shap_dependence(
      shap,
      check_position(variable %||% ranked[[1]], colnames(shap$fit), ncol(shap$fit), "variable"),
      ...
    ),
    waterfall = plot_waterfall(
      shap,
      check_position(row %||% 1, rownames(shap$fit), nrow(shap$fit), "row"),
      top,
      ...
    )
  )
  invisible(x)
}

# The position of one of `count` things, from its number or one of their `labels`.
check_position <- function(which, labels, count, name) {
  if (is.character(which) && length(which) == 1) {
    match_positions(which, labels %||% seq_len(count), name)
  } else {
    check_count(which, max = count, name = name)
  }
}

# For one class: the `fit` and any `lwr` and `upr` as rows by variables, the `baseline`, the rows'
# `data`, and words for the `quantity` and the `interval`.
shap_of_class <- function(x, class) {
  about <- attr(x, "about")
  classes <- about$classes
  if (!is.null(class) && is.null(classes)) {
    abort("{.arg class} is only for a fit with values for each class.")
  }
  chosen <- check_position(class %||% 1, classes, max(length(classes), 1), "class")
  by_draw <- about$output == "draws"
  shape <- dim(x)[1:2 + by_draw]
  as_rows <- function(values) {
    matrix(values, shape[[1]], shape[[2]], dimnames = dimnames(x)[1:2 + by_draw])
  }
  cells <- (chosen - 1) * prod(shape) + seq_len(prod(shape))
  parts <- if (by_draw) {
    draws <- matrix(x, nrow(x))[, cells, drop = FALSE]
    ends <- apply(draws, 2, stats::quantile, interval_ends(about$level), na.rm = TRUE)
    cbind(colMeans(draws), t(ends))
  } else {
    matrix(x, ncol = if (about$output == "describe") 3 else 1)[cells, , drop = FALSE]
  }
  c(
    stats::setNames(
      apply(parts, 2, as_rows, simplify = FALSE),
      c("fit", "lwr", "upr")[seq_len(ncol(parts))]
    ),
    list(
      baseline = mean(matrix(attr(x, "baseline"), ncol = max(length(classes), 1))[, chosen]),
      data = about$data,
      quantity = paste0(about$quantity, if (!is.null(classes)) paste(", for", classes[[chosen]])),
      interval = if (ncol(parts) == 3) paste(", with", interval_words(about$level))
    )
  )
}

shap_rows_shown <- function(shap) sample_rows(which(!is.na(shap$fit[, 1])), 2000)

plot_beeswarm <- function(shap, variables, ...) {
  rows <- shap_rows_shown(shap)
  values <- shap$fit[rows, variables, drop = FALSE]
  limits <- range(values, 0)
  frame <- list(xlim = limits, xlab = paste("Shapley value: change in", shap$quantity))
  heights <- open_lines(colnames(values), frame, ..., reference = 0)
  shades <- grDevices::hcl.colors(64, "Plasma")[4:56]
  for (j in seq_along(variables)) {
    ranks <- rank_shares(shap$data[[colnames(values)[[j]]]][rows])
    colours <- ifelse(is.na(ranks), "grey55", shades[round(1 + ranks * (length(shades) - 1))])
    places <- heights[[j]] + 0.4 * swarm(round(80 * values[, j] / max(diff(limits), 1e-300)))
    graphics::points(values[, j], places, col = colours, pch = 16, cex = 0.55)
  }
  graphics::legend(
    "bottomright",
    c("Variable:", "low", "middle", "high"),
    col = c(NA, evenly_spaced(shades, 3)),
    pch = 16,
    inset = c(0, 1),
    xpd = NA,
    text.width = NA,
    horiz = TRUE,
    cex = 0.8,
    bty = "n"
  )
  graphics::box()
}

# Each value's rank between 0 and 1, if the values have an order.
rank_shares <- function(values) {
  if (is.null(values) || is.character(values) || (is.factor(values) && !is.ordered(values))) {
    return(NA)
  }
  ranks <- rank(xtfrm(values), na.last = "keep")
  ends <- range(ranks, mean(ranks, na.rm = TRUE), na.rm = TRUE, if (all(is.na(ranks))) 0)
  (ranks - ends[[1]]) / max(diff(ends), 1)
}

# Places between -1 and 1 that spread the points in each of `bins` as widely as it is full.
swarm <- function(bins) {
  turn <- stats::ave(bins, bins, FUN = seq_along)
  (-1)^turn * (turn %/% 2) / max(turn %/% 2, 6)
}

plot_shap_dependence <- function(shap, variable, ..., col = plot_colours(1), pch = 16) {
  rows <- shap_rows_shown(shap)
  name <- colnames(shap$fit)[[variable]]
  along <- shap$data[[name]][rows] %||%
    abort("{.var {name}} is not one column that can be an axis.")
  finite <- if (is.factor(along) || is.character(along)) {
    !is.na(along)
  } else {
    is.finite(as_double(along))
  }
  continuous <- is_continuous(unique(along[finite]), 3)
  ticks <- sort(unique(if (continuous) along[finite] else along), na.last = TRUE)
  if (continuous) {
    frame <- axis_defaults(ticks, "x")
    # Missing and infinite values go in a strip on the right.
    strip <- frame$xlim[[2]] + 0.08 * diff(frame$xlim)
    places <- replace(as_double(along), !finite, strip)
    frame$xlim <- range(places)
  } else {
    places <- match(along, ticks)
    places <- places + 0.3 * swarm(places)
    ticks <- in_order_seen(format_values(ticks), length(ticks))
    frame <- axis_defaults(ticks, "x")
  }
  ends <- lapply(shap[intersect(c("fit", "lwr", "upr"), names(shap))], `[`, rows, variable)
  labels <- list(xlab = name, ylab = paste0("Shapley value", shap$interval), ylim = range(ends, 0))
  open_fitted(c(frame, labels), ...)
  draw_axis(ticks, 1)
  if (continuous && !all(finite)) {
    graphics::axis(
      3,
      strip,
      if (all(is.na(along[!finite]))) "Missing" else "Not finite",
      cex.axis = 0.8
    )
  }
  graphics::abline(h = 0, lty = 2, col = "grey40")
  if (!is.null(shap$interval)) {
    graphics::segments(places, ends$lwr, places, ends$upr, col = grDevices::adjustcolor(col, 0.2))
  }
  graphics::points(places, ends$fit, col = col, pch = pch, cex = 0.6)
}

plot_waterfall <- function(shap, row, top, ...) {
  values <- stats::setNames(shap$fit[row, ], colnames(shap$fit))
  if (anyNA(values)) {
    abort("Row {row} has no prediction to explain.")
  }
  shown <- utils::head(order(-abs(values)), top)
  labels <- vapply(names(values)[shown], label_variable, "", shap$data, row)
  steps <- c(values[shown], if (length(values) > top) sum(values[-shown]))
  labels <- c(labels, if (length(values) > top) count_of(length(values) - top, "other"))
  # The bars climb from the baseline at the bottom to the prediction at the top.
  to <- shap$baseline + rev(cumsum(rev(steps)))
  from <- to - steps
  ends <- lapply(shap[c("lwr", "upr")], function(end) from[seq_along(shown)] + end[row, shown])
  title <- sub("^mean", "Mean", shap$quantity)
  frame <- list(
    xlim = range(from, to, ends),
    xlab = paste0(title, sub("with", "each step with", shap$interval))
  )
  heights <- open_lines(labels, frame, ...)
  graphics::abline(v = c(shap$baseline, to[[1]]), lty = 2:1, col = "grey40")
  graphics::segments(to[-1], heights[-1], to[-1], heights[-1] + 1, col = "grey40")
  graphics::rect(
    from,
    heights - 0.3,
    to,
    heights + 0.3,
    col = plot_colours(2)[1 + (steps > 0)],
    border = NA
  )
  if (!is.null(shap$interval)) {
    graphics::segments(ends$lwr, heights[seq_along(shown)], ends$upr, heights[seq_along(shown)])
  }
  marks <- c(Baseline = shap$baseline, Prediction = to[[1]])
  text <- paste(names(marks), format_values(unname(marks)))
  graphics::legend(
    "bottom",
    text,
    lty = 2:1,
    inset = c(0, 1),
    xpd = NA,
    horiz = TRUE,
    cex = 0.8,
    bty = "n"
  )
  graphics::box()
}

label_variable <- function(name, data, row) {
  if (is.null(data[[name]])) name else paste(name, "=", format_values(data[[name]][row]))
}
