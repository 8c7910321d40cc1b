# What the families for counts share.

# The distance on the log scale that is k prior standard deviations of f(x).
log_half_range <- 1.5

# Exposures that differ by more than this on the log scale were never logged.
widest_log_offset <- 50

# As `new_family()`, with the fields that follow from the response.
new_count_family <- function(...) {
  new_family(
    read = read_counts,
    defaults = list(k = NA),
    learn = learn_rate,
    describe = function(model, data) c(model$learned, list(half_range = log_half_range)),
    link_scale = "log",
    encode = function(y, fit, rows) check_counts(check_length(y, rows, name = "y"), "y"),
    spans = whole_spans,
    in_sample = in_sample_errors,
    plot = plot_rootogram,
    strata = identity,
    loss = log_loss(),
    ...
  )
}

whole_spans <- function(fit) list(lower = fit$y - 1, upper = fit$y)

# A rate times its exposure can miss a whole number by rounding.
is_count <- function(y) is.finite(y) & y >= 0 & y <= 1e15 & abs(y - round(y)) <= 1e-8

# Missing values stay missing.
check_counts <- function(y, name, numbers = NULL) {
  wrong <- !is.na(y) & !is_count(y)
  if (any(wrong)) {
    abort(
      "{.arg {name}} must be counts, but {first_row(y, wrong, numbers)}.",
      i = if (any(y[wrong] != round(y[wrong]))) {
        "For a rate, give its count, and its exposure as {.code offset(log(exposure))}."
      }
    )
  }
  round(y)
}

read_counts <- function(training) {
  check_one_column(training)
  name <- training$y_name
  if (!is.numeric(training$y) && !is.logical(training$y)) {
    abort("{.arg {name}} must be counts, not {describe(training$y)}.")
  }
  y <- check_counts(as_double(training$y), name, training$source$rows)
  if (all(y[weighted_rows(training)] == 0)) {
    abort("{.arg {name}} has no events: every count is 0.")
  }
  check_log_offset(training$offset, training$source$rows)
  list(y = y)
}

check_log_offset <- function(offset, numbers) {
  if (!is.null(offset) && diff(range(offset)) > widest_log_offset) {
    abort(
      paste(
        "{.arg offset} is on the log scale,",
        "but {first_row(offset, offset == min(offset), numbers)}",
        "and {first_row(offset, offset == max(offset), numbers)}."
      ),
      i = "Give the log of the exposure."
    )
  }
}

# The log of the rows' total exposure.
log_exposure <- function(data) {
  offset <- data$offset %||% numeric(NROW(data$y))
  max(offset) + log(sum((data$weights %||% 1) * exp(offset - max(offset))))
}

# f(x) is shrunk toward the log of the overall rate, so the unit of exposure changes nothing.
learn_rate <- function(model, data) {
  events <- sum((data$weights %||% 1) * data$y)
  if (events == 0) {
    abort("The response has no events: every count is 0.")
  }
  list(center = log(events) - log_exposure(data))
}
