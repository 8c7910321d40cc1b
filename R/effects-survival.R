#' Survival curves
#'
#' Gives the survival curve of each of some rows, with a pointwise posterior interval.
#'
#' For curves that are averaged over rows, use [bart_scenarios()] with `type = "survival"`. For the
#' difference that a variable makes to survival at a time, or to the restricted mean survival time,
#' use [bart_contrast()] with `times`.
#'
#' @param fit A fit from [bart()] to a [survival::Surv()].
#' @param newdata Data frame or matrix of the rows. Their row names label the curves.
#' @param times Numeric vector of times. The default is 51 of them, from 0 to the last event.
#' @param level Number, the posterior probability between `lwr` and `upr`.
#' @param x The result of `bart_survival()`, or some of its rows.
#' @param ... For `bart_survival()`, arguments of [predict.bart()] such as `offset`. For `plot()`,
#'   graphical arguments such as `main` and `col`.
#' @return A data frame of `row`, `time`, the posterior mean `estimate`, `lwr` and `upr`. `plot()`
#'   draws the curves of up to six rows.
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' set.seed(1)
#' fit <- bart(survival::Surv(time, status) ~ age + sex + ph.ecog, survival::lung)
#' patients <- data.frame(age = 60, sex = 1, ph.ecog = c(0, 2), row.names = c("Active", "Weak"))
#' plot(bart_survival(fit, patients))
#' bart_survival(fit, patients, times = 365)
#' @export
bart_survival <- function(fit, newdata, times = NULL, level = 0.95, ...) {
  fit <- check_fit(fit)
  read_type(fit, "survival", times)
  if (missing(newdata) || is.null(newdata)) {
    abort("{.arg newdata} must give the rows to draw curves for.")
  }
  fixed <- intersect(...names(), c("type", "interval", "draws", "se.fit"))
  if (length(fixed) > 0) {
    abort("{.fn bart_survival} takes no {.arg {fixed}}.", i = "Use {.fn predict}.")
  }
  times <- times %||% seq(0, fit$outcome$last, length.out = 51)
  times <- read_type(fit, "survival", times)$times
  curves <- stats::predict(
    fit,
    newdata,
    type = "survival",
    interval = "credible",
    level = level,
    times = times,
    ...
  )
  part <- function(name) c(t(asplit(curves, 3)[[name]]))
  columns <- list(
    row = rep(rownames(curves) %||% as.character(seq_len(nrow(curves))), each = length(times)),
    time = rep(times, nrow(curves)),
    estimate = part("fit"),
    lwr = part("lwr"),
    upr = part("upr")
  )
  new_table(columns, "rustbart_survival", list(level = level, keys = c("row", "time")))
}

#' @rdname bart_survival
#' @export
plot.rustbart_survival <- function(x, ...) {
  about <- table_about(x)
  curves <- length(unique(x$row))
  if (curves > most_groups || !is_continuous(x$time)) {
    abort(
      "A plot takes up to {most_groups} curves, each of two times or more.",
      i = "This table has {curves} curve{?s} and {length(unique(x$time))} time{?s}."
    )
  }
  frame <- list(xlab = "Time", ylab = paste("Survival, with", interval_words(about$level)))
  # The room for the legend gets no ticks.
  ticks <- pretty(c(x$lwr, x$upr))
  frame$yaxp <- c(range(ticks), max(length(ticks) - 1, 1))
  plot_bands(x$time, x, x$row, frame, ..., pch = NA)
  invisible(x)
}
