#' Check a causal forest
#'
#' `print()` says which value counts as treated, and gives the average effect. `summary()` adds the
#' effects on the treated and the controls, counts the rows without a counterpart, and says whether
#' the chains ran long enough for the effect. `plot()` shows the propensity scores of both arms, and
#' the rows' effects in order.
#'
#' A row has no counterpart if its score lies outside the range of those in the other arm. Its
#' effect is then an extrapolation, however narrow its interval. If such rows are many, ask about
#' the rest: `bart_effect(fit, weights = as.numeric(summary(fit)$counterpart))`.
#'
#' The effect can mix far more slowly than the fit. So the rule of [summary.bart()] is applied to
#' the average effect, and to the effects of 20 rows.
#'
#' @param object,x A fit from [bart_causal()], or for `print()` its summary.
#' @param level Number, the posterior probability within the intervals.
#' @param which Character vector, the panels of [plot.bart()] to draw instead, such as
#'   `"residuals"`.
#' @param ... For `plot()`, graphical arguments for both panels. Otherwise empty.
#' @return `summary()` gives a list.
#'
#' * `description`: the lines that the fit prints.
#' * `effects`: [bart_effect()] for each `estimand`.
#' * `counterpart`: whether each training row has one; `no.counterpart` counts those of each arm
#'   that do not.
#' * `diagnostics`, `ndpost` and `advice`: as in [summary.bart()]. The advice rests on the larger
#'   `error` in `diagnostics`.
#' @examples
#' set.seed(1)
#' fit <- bart_causal(mpg ~ wt + hp, mtcars, treatment = "am")
#' summary(fit)
#' plot(fit)
#' @export
summary.rustbart_causal <- function(object, level = 0.95, ...) {
  check_dots_empty(...)
  fit <- open_fit(object)
  estimands <- c("ate", "att", "atc")
  effects <- lapply(estimands, function(estimand) bart_effect(fit, estimand, level = level))
  counterpart <- has_counterpart(fit)
  lacking <- !counterpart & seq_along(counterpart) %in% weighted_rows(fit)
  result <- list(
    description = describe_causal_fit(fit),
    effects = data.frame(estimand = estimands, do.call(rbind, lapply(effects, as.data.frame))),
    quantity = attr(effects[[1]], "about")$quantity,
    level = level,
    counterpart = counterpart,
    no.counterpart = c(treated = sum(lacking & fit$treated), control = sum(lacking & !fit$treated))
  )
  structure(c(result, judge_effect(fit, effects[[1]])), class = "summary.rustbart_causal")
}

has_counterpart <- function(fit) {
  rows <- weighted_rows(fit)
  among <- function(arm) {
    ends <- range(fit$propensity[rows][fit$treated[rows] == arm])
    fit$propensity >= ends[[1]] & fit$propensity <= ends[[2]]
  }
  ifelse(fit$treated, among(FALSE), among(TRUE))
}

# The `diagnostics` of the average effect and of a typical row's, and advice by the worse of them.
judge_effect <- function(fit, average) {
  rows <- bart_effect(fit, each = TRUE, verbose = FALSE)
  tables <- list(average, rows[evenly_spaced(seq_len(nrow(rows)), 20), ])
  draws <- lapply(tables, function(table) unclass(posterior::as_draws(table)))
  medians <- lapply(draws, function(each) lapply(diagnose_draws(each)[-1], stats::median))
  subjects <- c("the average effect", "a typical row's effect")
  errors <- lapply(draws, function(each) lapply(error_shares(each), function(of) sqrt(mean(of))))
  pooled <- vapply(errors, function(each) max(unlist(each)), 0)
  worst <- which.max(pooled)
  fit$judged <- subjects[[worst]]
  diagnostics <- data.frame(variable = subjects, do.call(rbind, lapply(medians, as.data.frame)))
  diagnostics$error <- replace(pooled, is.na(diagnostics$error), NA)
  c(list(diagnostics = diagnostics), advise_length(fit, errors[[worst]]))
}

#' @rdname summary.rustbart_causal
#' @export
print.summary.rustbart_causal <- function(x, ...) {
  writeLines(c(x$description, ""))
  writeLines(strwrap(paste0(
    "Change in ",
    x$quantity,
    ", with ",
    interval_words(x$level),
    "s for these rows, not their population:"
  )))
  effects <- x$effects[-1]
  rownames(effects) <- c("All (ate)", "Treated (att)", "Controls (atc)")
  print(effects, digits = 3)
  lacking <- count_of(x$no.counterpart, c("treated row", "control"))
  overlap <- paste0(
    "Overlap: ",
    paste(lacking, collapse = " and "),
    " have no counterpart: their scores lie beyond all those of the other arm.",
    if (sum(x$no.counterpart) > 0) " Their effects are extrapolated."
  )
  writeLines(c("", strwrap(overlap), ""))
  print(format_diagnostics(x$diagnostics), quote = FALSE, right = TRUE)
  writeLines(c("", wrap_advice(x$advice)))
  invisible(x)
}

describe_causal_fit <- function(fit) {
  causal <- fit$term.state$causal
  arms <- format_values(causal$arms)
  if (is.factor(causal$arms) || is.character(causal$arms)) {
    arms <- encodeString(arms, quote = "\"")
  }
  treated <- fit$treated[weighted_rows(fit)]
  c(
    paste("Bayesian causal forest, with", count_of(effect_trees(fit), "tree"), "for the effect"),
    sprintf(
      "Treated: %s = %s, in %s; control: %s, in %s",
      causal$treatment,
      arms[[2]],
      count_of(sum(treated), "row"),
      arms[[1]],
      format_count(sum(!treated))
    ),
    paste("Propensity score:", if (is.null(causal[["score_model"]])) "given" else "fitted"),
    utils::capture.output(print.rustbart(fit))
  )
}

#' @rdname summary.rustbart_causal
#' @export
print.rustbart_causal <- function(x, ...) {
  fit <- open_fit(x)
  about <- attr(bart_effect(fit, verbose = FALSE), "about")
  average <- describe_draws(paste("Average effect on", about$quantity), about$draws)
  writeLines(c(describe_causal_fit(fit), average))
  invisible(x)
}

#' @rdname summary.rustbart_causal
#' @export
plot.rustbart_causal <- function(x, level = 0.95, ..., which = NULL) {
  if (!is.null(which)) {
    return(plot.rustbart(x, ..., which = which))
  }
  fit <- open_fit(x)
  effects <- bart_effect(fit, each = TRUE, level = level, verbose = FALSE)
  local_panels(1, 2)
  plot_overlap(fit, ...)
  about <- attr(effects, "about")
  frame <- list(
    xlab = "Row, in order of its estimate",
    ylab = paste0("Effect on ", about$quantity, ", with ", interval_words(about$level))
  )
  plot_ranked(effects, NULL, frame, ...)
  invisible(x)
}

# Histograms of the scores, back to back. Rows without a counterpart are pale.
plot_overlap <- function(fit, ...) {
  rows <- weighted_rows(fit)
  edges <- seq(0, 1, by = 0.04)
  bins <- findInterval(fit$propensity, edges, all.inside = TRUE)[rows]
  matched <- has_counterpart(fit)[rows]
  treated <- fit$treated[rows]
  count <- function(chosen) tabulate(bins[chosen], length(edges) - 1)
  limits <- c(-max(count(!treated)), max(count(treated)))
  frame <- list(
    xlim = 0:1,
    ylim = limits + c(-0.1, 0.1) * diff(limits),
    xlab = "Propensity score (pale: no counterpart)",
    ylab = "Rows",
    yaxt = "n"
  )
  open_fitted(frame, ...)
  graphics::axis(2, graphics::axTicks(2), abs(graphics::axTicks(2)))
  for (arm in 1:2) {
    own <- treated == (arm == 1)
    colour <- plot_colours(2)[[arm]]
    bars <- function(chosen, fill) {
      heights <- c(1, -1)[[arm]] * count(chosen)
      graphics::rect(utils::head(edges, -1), 0, edges[-1], heights, col = fill, border = "white")
    }
    bars(own, grDevices::adjustcolor(colour, 0.35))
    bars(own & matched, colour)
    side <- c(3, 1)[[arm]]
    graphics::mtext(
      c("Treated", "Controls")[[arm]],
      side,
      -1.3,
      col = colour,
      cex = graphics::par("cex")
    )
  }
}
