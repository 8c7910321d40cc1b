# Reads a `Surv()`, which needs no package. A fit holds each time as the `lower` and `upper` ends of
# what is known of it: equal for an event, and otherwise reaching to zero or infinity.

# "right", "left", "interval" or one that we lack; NULL for any other response.
censoring_kind <- function(y) if (inherits(y, "Surv")) attr(y, "type")

# The unit of times that were a `difftime`, or NULL.
time_unit <- function(y) attr(y, "inputAttributes")$time$units

# The arguments of `code`, if it made `y` in `scope` by calling Surv() under any name.
surv_arguments <- function(code, y, scope) {
  is_surv <- inherits(y, "Surv") &&
    is.call(code) &&
    isNamespaceLoaded("survival") &&
    identical(try_quietly(eval(code[[1]], scope)), survival::Surv)
  if (is_surv) as.list(match.call(survival::Surv, code))[-1]
}

# `y` with the unit of the times that `code` made it from. Surv() takes each argument's bare numbers
# whatever their units, and for "interval2" does not record them.
keep_time_unit <- function(y, code, scope) {
  arguments <- surv_arguments(code, y, scope)
  times <- arguments[names(arguments) %in% c("time", "time2", "origin")]
  units <- vapply(times, function(time) column_unit(try_quietly(eval(time, scope))), "")
  units <- units[nzchar(units) & !duplicated(units)]
  if (length(units) > 1) {
    labels <- vapply(times[names(units)], term_label, "") # nolint: object_usage_linter.
    abort(
      "{.code {labels[[1]]}} is in {units[[1]]}, but {.code {labels[[2]]}} is in {units[[2]]}.",
      i = "{.fn Surv} does not convert them. Give them one unit, as with {.fn difftime}."
    )
  }
  if (length(units) == 1) {
    attr(y, "inputAttributes")$time$units <- units[[1]]
  }
  y
}

# A family's `read()`. It takes these `kinds` of censoring, and an event at time 0 if `at_zero`.
read_survival <- function(training, kinds = c("right", "left", "interval"), at_zero = FALSE) {
  name <- training$y_name
  y <- survival_ends(training$y, name, kinds, at_zero, training$source$rows)
  ended <- y[weighted_rows(training), "upper"]
  if (!any(is.finite(ended) & ended > 0)) {
    abort("{.arg {name}} has no events after time 0, so it says nothing about when they happen.")
  }
  about <- list(
    kind = censoring_kind(training$y),
    unit = time_unit(training$y),
    last = max(ended[is.finite(ended)])
  )
  list(y = y, about = about)
}

# A row that is missing stays so.
survival_ends <- function(y, name, kinds, at_zero, numbers = NULL) {
  check_censoring(y, name, kinds)
  kind <- censoring_kind(y)
  y <- unname(unclass(y))
  # Each row's status as `type = "interval"` codes it: 0 right, 1 event, 2 left, 3 interval.
  status <- if (kind == "left") 2 - y[, 2] else y[, ncol(y)]
  time <- y[, 1]
  upper <- ifelse(status == 0, Inf, ifelse(status == 3, y[, 2], time))
  wrong <- !is.na(status + time) & (time < 0 | is.infinite(time) | (upper == 0 & !at_zero))
  if (any(wrong)) {
    abort(paste(
      "The times in {.arg {name}} must be finite and",
      if (at_zero) "not negative," else "positive,",
      "but {first_row(time, wrong, numbers)}."
    ))
  }
  cbind(lower = as.double(ifelse(status == 2, 0, time)), upper = upper)
}

check_censoring <- function(y, name, kinds) {
  kind <- censoring_kind(y)
  if (is.null(kind)) {
    abort("{.arg {name}} must be made by {.fn survival::Surv}, not {describe(y)}.")
  }
  if (!kind %in% kinds) {
    abort(
      "{.arg {name}} is a {.fn Surv} of type {.val {kind}}, not {.or {.val {kinds}}}.",
      i = switch(
        kind,
        left = ,
        interval = "{.code family = \"aft\"} takes any censoring.",
        counting = "No model here has late entry or predictors that change over time.",
        "For competing risks, fit each cause in turn with the others censored."
      )
    )
  }
}

# The `Surv()` that a fit's `y` came from. Simulated times, which are never censored, stay numbers.
decode_survival <- function(y, fit) {
  if (!is.matrix(y)) {
    return(y)
  }
  lower <- y[, 1]
  upper <- y[, 2]
  status <- ifelse(lower == upper, 1, ifelse(is.infinite(upper), 0, ifelse(lower == 0, 2, 3)))
  time <- ifelse(status == 2, upper, lower)
  columns <- if (fit$outcome$kind == "interval") {
    cbind(time1 = time, time2 = ifelse(status == 3, upper, 1), status = status)
  } else {
    cbind(time = time, status = as.double(status == 1))
  }
  structure(columns, type = fit$outcome$kind, class = "Surv")
}

is_event <- function(y) y[, 1] == y[, 2]

# The `times` that a `type` uses.
survival_times <- function(fit, type, times) {
  if (!type %in% c("response", "survival")) {
    return(refuse_times(times, type))
  }
  if (is.null(times)) {
    ended <- fit$y[weighted_rows(fit), "upper"]
    quartiles <- stats::quantile(ended[is.finite(ended)], 1:3 / 4, names = FALSE, type = 1)
    return(if (type == "response") fit$outcome$last else unique(quartiles))
  }
  times <- check_length(times, length(times), name = "times", unit = fit$outcome$unit %||% "")
  endless <- type == "survival" & is.infinite(times)
  if (length(times) == 0 || anyNA(times) || any(times < 0 | endless)) {
    abort("{.arg times} must be times from 0 on, not {describe(times)}.")
  }
  times
}

format_times <- function(times) formatC(times, format = "fg", width = 1, digits = 7)
