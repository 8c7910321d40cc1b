# What the families for survival times share.

# As `new_family()`, with the fields that follow from the response. `kinds` and `at_zero` are those
# of `read_survival()`, and `shape(model)` adds to the core's fields for questions.
new_survival_family <- function(
  ...,
  kinds = c("right", "left", "interval"),
  at_zero = FALSE,
  shape = function(model) list()
) {
  new_family(
    read = function(training) {
      refuse_cox_terms(training$recipe$terms)
      check_log_offset(training$offset, training$source$rows)
      read_survival(training, kinds, at_zero)
    },
    distribution = function(model, times) {
      c(list(horizons = times %||% model$outcome$last), shape(model))
    },
    types = c("response", "link", "survival", "quantile"),
    times = survival_times,
    value_names = function(fit, type, times) {
      if (type == "survival" || length(times) > 1) format_times(times)
    },
    quantity = name_survival_quantity,
    decode = decode_survival,
    encode = function(y, fit, rows) {
      ends <- survival_ends(y, "y", kinds, at_zero)
      check_length(ends[, 1], rows, name = "y")
      unit <- time_unit(y)
      if (is.null(unit)) ends else ends * as_double(.difftime(1, unit), fit$outcome$unit, "y")
    },
    residuals = martingale_residuals,
    residual_name = "martingale",
    spans = function(fit) list(lower = fit$y[, "lower"], upper = fit$y[, "upper"]),
    describe_response = describe_censoring,
    in_sample = function(fit) c(concordance = concordance(fit)),
    plot = plot_kaplan_meier,
    strata = function(y) is.finite(y[, "upper"]),
    loss = log_loss(),
    ...
  )
}

# These functions return their variable, so the trees would take it for one more predictor.
refuse_cox_terms <- function(terms) {
  called <- vapply(Filter(is.call, terms), function(term) term_label(term[[1]]), "")
  special <- names(called)[grepl("^(survival::)?(strata|cluster|frailty([.].+)?)$", called)]
  if (length(special) > 0) {
    abort(
      "{.code {special[[1]]}} has a meaning in {.fn coxph} that no model here gives it.",
      i = "For clusters or a frailty, write a group term such as {.code (1 | g)}.",
      i = "For strata, fit each one apart, or make the variable a plain predictor."
    )
  }
}

name_survival_quantity <- function(fit, type, times) {
  if (type == "survival") {
    paste0("survival probability", if (length(times) == 1) paste(" at time", format_times(times)))
  } else if (length(times) == 1) {
    paste("mean survival time up to", format_times(times))
  } else {
    "restricted mean survival time"
  }
}

describe_censoring <- function(fit) {
  events <- is_event(fit$y)[weighted_rows(fit)]
  paste(count_of(sum(events), "event"), "and", count_of(sum(!events), "censored row"))
}

# One less the cumulative hazard H at the row's time. Where that is censored, H is a unit
# exponential between its values at the two ends, and this takes its mean. On the right that is -H.
martingale_residuals <- function(fit) {
  hazard <- function(times) {
    request <- list(quantity = "log_density", output = "means")
    -c(summarise_training(fit, request, rows = list(y = cbind(times, Inf))))
  }
  lower <- hazard(fit$y[, "lower"])
  residuals <- is_event(fit$y) - lower
  within <- !is_event(fit$y) & is.finite(fit$y[, "upper"])
  if (any(within)) {
    gap <- pmax(hazard(ifelse(within, fit$y[, "upper"], 0)) - lower, .Machine$double.xmin)
    residuals[within] <- (gap / expm1(gap) - lower)[within]
  }
  residuals
}

# Harrell's: of the pairs whose order is known, the share that the fitted means put in it. It takes
# at most `most` rows, evenly by their times.
concordance <- function(fit, most = 2000) {
  rows <- weighted_rows(fit)
  rows <- evenly_spaced(rows[order(fit$y[rows, "lower"])], most)
  y <- fit$y[rows, , drop = FALSE]
  means <- fitted_means(fit)[rows]
  counts <- row_frequencies(fit)[rows]
  pairs <- vapply(
    which(is.finite(y[, "upper"])),
    function(row) {
      later <- y[, "lower"] >= y[row, "upper"] & y[, "upper"] > y[row, "upper"]
      weights <- counts[[row]] * counts[later]
      c(sum(weights * (1 + sign(means[later] - means[[row]])) / 2), sum(weights))
    },
    numeric(2)
  )
  sum(pairs[1, ]) / sum(pairs[2, ])
}

is_survival_fit <- function(object) "survival" %in% family_of(object)$types
