#' Plot a BART fit
#'
#' Draws the panels that `which` names.
#'
#' * `"trace"` follows each chain through its burn-in and its draws: sigma or the family's first
#'   parameter, and otherwise the average of f(x), for a multinomial fit the first class's. The
#'   chains should level off together.
#' * `"fit"` shows the posterior median and interval of each training row against its response, for
#'   up to 400 rows. Classes get calibration: the training rows are binned by their fitted
#'   probability, and each bin's observed share is drawn with an interval. A fit saw these rows, so
#'   its curve is a little steeper than the diagonal. Counts get a rootogram: the number of rows
#'   with each count, in the data and in the fit's replicates of them. Survival times get the rows'
#'   average fitted curve against that of Kaplan and Meier, or under left or interval censoring,
#'   Turnbull.
#' * `"residuals"` shows residuals against fitted values, with a smooth curve. A funnel suggests
#'   transforming the response, or `variance = TRUE`.
#' * `"qq"` shows quantile residuals against normal quantiles, with a line through their quartiles.
#'   Ends that bend away from it suggest heavier tails, as in `family = "student"` or `"negbin"`.
#'
#' A row's quantile residual is the normal score of the posterior probability of a smaller response.
#' For counts, classes and censored times, that probability is drawn from its range, with a fixed
#' seed. If the model is right, they are normal for every family, with a standard deviation a little
#' under 1 as the fit has seen these rows. They are cut off at 8. The residual panel shows them too,
#' except in a regression with one variance. A multinomial fit has neither panel. Above 5,000 rows,
#' both show that many, and the most extreme.
#'
#' @param x A fit from [bart()]. `plot.bart()` also takes the result of `pdbart()` or `pd2bart()`,
#'   and hands a fit from another package to that package.
#' @param plquants Numeric vector of the two probabilities at the ends of the intervals.
#' @param cols Vector of two colours, for the medians and the intervals.
#' @param ... Graphical arguments for every panel, such as `main`.
#' @param which Character vector of panels, or their numbers from 1 to 4.
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' fit <- bart(mpg ~ ., mtcars)
#' plot(fit)
#' plot(fit, which = c("residuals", "qq"))
#' plot(bart(am ~ mpg + wt, mtcars))
#' @name plot.bart
#' @export
plot.rustbart <- function(
  x,
  plquants = c(0.05, 0.95),
  cols = c("blue", "black"),
  ...,
  which = c("trace", "fit")
) {
  x <- open_fit(x)
  which <- check_panels(which)
  cols <- rep_len(cols, 2)
  plquants <- check_plquants(plquants)
  if (is.null(x[["yhat.train"]]) && any(which != "trace")) {
    stored_trees(x)
  }
  if (length(which) > 1) {
    local_panels(ceiling(length(which) / 2), 2)
  }
  for (panel in which) {
    switch(
      panel,
      trace = plot_trace(x, ...),
      fit = family_of(x)$plot(x, plquants, cols, ...),
      residuals = plot_residuals(x, cols, ...),
      qq = plot_normal_quantiles(x, cols, ...)
    )
  }
  invisible(x)
}

check_panels <- function(which) {
  panels <- c("trace", "fit", "residuals", "qq")
  if (length(which) == 0 || !is.atomic(which)) {
    abort("{.arg which} must name some of {.val {panels}}, not {describe(which)}.")
  }
  check <- function(one) {
    if (is.numeric(one)) {
      panels[[check_count(one, max = length(panels), name = "which")]]
    } else {
      check_choice(one, panels, "which")
    }
  }
  unique(vapply(which, check, ""))
}

#' @rdname plot.bart
#' @usage NULL
#' @rawNamespace export(plot.bart)
plot.bart <- function(x, ...) {
  if (inherits(x, "rustbart_dependence")) {
    plot.rustbart(x$fit, ...)
    return(invisible(x))
  }
  if (inherits(x, "rustbart")) plot.rustbart(x, ...) else other_method("plot", x)(x, ...)
}

# Rows spread evenly over the ranks of y, which include its extremes.
plotted_rows <- function(x, most = 400) {
  rows <- weighted_rows(x)
  evenly_spaced(rows[order(x$y[rows])], most)
}

plot_trace <- function(x, ...) {
  settings <- x$settings
  traces <- lapply(x$chains, function(chain) {
    kept <- settings$nskip + seq_along(chain$trace) / length(chain$trace) * settings$ndpost
    recorded <- which(!is.na(chain$burn_in))
    # Every burn-in ends at the same place, however long it was.
    list(
      x = c(recorded + settings$nskip - length(chain$burn_in), kept),
      y = c(chain$burn_in[recorded], chain$trace)
    )
  })
  # The first sweeps are so far off that they would flatten the rest.
  settled <- unlist(lapply(traces, function(trace) {
    trace$y[trace$x - trace$x[[1]] + 1 > (settings$nskip - trace$x[[1]]) / 20]
  }))
  ylab <- sub("^mean_f$", "Average of f(x)", x$chains[[1]]$traced)
  open_plot(
    list(
      xlim = c(0, settings$nskip + settings$ndpost),
      ylim = range(settled),
      xlab = "Sweep (burn-in shaded)",
      ylab = ylab,
      log = if (ylab %in% family_of(x)$skewed) "y" else ""
    ),
    ...
  )
  height <- graphics::grconvertY(0:1, "npc")
  graphics::rect(
    graphics::grconvertX(0, "npc"),
    height[[1]],
    settings$nskip,
    height[[2]],
    col = "grey92",
    border = NA
  )
  colours <- plot_colours(length(traces))
  Map(graphics::lines, traces, col = colours, lwd = 0.7)
  if (length(traces) %in% 2:most_groups) {
    graphics::legend(
      "bottomright",
      inset = c(0, 1),
      xpd = NA,
      legend = c("Chain", seq_along(traces)),
      col = c(NA, colours),
      text.width = NA,
      lwd = 2,
      horiz = TRUE,
      cex = 0.7,
      seg.len = 1,
      bty = "n"
    )
  }
  graphics::box()
}

# For some training rows, their responses `y`, and the `ends` and median of their mean response.
plotted_means <- function(fit, plquants) {
  rows <- plotted_rows(fit)
  draws <- summarise_training(fit, c(read_type(fit, "response"), output = "draws"), rows)
  list(
    y = fit$y[rows],
    ends = column_quantiles(draws, c(plquants[[1]], 0.5, plquants[[2]])),
    label = paste("median and", interval_words(diff(plquants)))
  )
}

plot_intervals <- function(fit, plquants, cols, ...) {
  shown <- plotted_means(fit, plquants)
  y <- shown$y
  ends <- shown$ends
  limits <- range(y, ends)
  open_plot(
    list(
      xlim = limits,
      ylim = limits,
      xlab = "Observed response",
      ylab = paste("f(x):", shown$label)
    ),
    ...
  )
  graphics::abline(0, 1, lty = 2, col = "grey40")
  graphics::segments(y, ends[1, ], y, ends[3, ], col = cols[[2]], lwd = 0.4)
  graphics::points(y, ends[2, ], col = cols[[1]], pch = 16, cex = 0.6)
}
