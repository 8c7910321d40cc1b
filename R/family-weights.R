# How much each training row counts, by its weight and its trials. `data` is a fit, or the like.

row_repeats <- function(data) data$weights %||% rep(1, NROW(data$y))

row_trials <- function(data) family_of(data)$trials(data$y) %||% 1

# The weight of each row in a fit's error.
row_sizes <- function(data) row_repeats(data) * row_trials(data)

# The rows that each row stands for. A weight that is a precision stands for one, or none if it is
# zero.
row_frequencies <- function(data) {
  weights <- row_repeats(data)
  data[["counts"]] %||%
    (row_trials(data) * if (family_of(data)$precisions) weights > 0 else weights)
}

# The same, or NULL if every row in the fit stands for one.
rows_stood_for <- function(data) {
  counts <- row_frequencies(data)
  if (any(counts[weighted_rows(data)] != 1)) counts
}

# The rows of a fit, each as often as its weight if that counts whole copies of it. A share of
# successes is one row, whatever its trials.
counted_rows <- function(fit) {
  rows <- weighted_rows(fit)
  weights <- row_repeats(fit)[rows]
  copies <- !family_of(fit)$precisions && !isTRUE(fit$outcome$shares) && all(is_count(weights))
  if (copies) rep(rows, round(weights)) else rows
}
