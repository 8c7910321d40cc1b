# How much each training row counts, by its weight and its trials. `data` is a fit, or the like.

row_repeats <- function(data) data$weights %||% rep(1, NROW(data$y))

row_trials <- function(data) family_of(data)$trials(data$y) %||% 1

# The weight of each row in a fit's error.
row_sizes <- function(data) row_repeats(data) * row_trials(data)

# The rows that observe something: those with a weight and a trial.
observed_rows <- function(data) which(row_sizes(data) > 0)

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

# Whether the response is each row's share of successes, with its trials as the weights.
has_shares <- function(fit) isTRUE(fit$outcome$shares)

# Whether the weights count whole copies of rows. A share of successes is one row, whatever its
# trials.
has_copies <- function(fit) {
  weights <- row_repeats(fit)
  !family_of(fit)$precisions && !has_shares(fit) && all(is_count(weights)) && any(weights > 1.5)
}

# The rows of a fit, each as often as it has copies. The caller needs some `bytes` for each.
counted_rows <- function(fit, bytes) {
  rows <- observed_rows(fit)
  copies <- if (has_copies(fit)) round(fit$weights[rows]) else rep(1, length(rows))
  check_memory(
    bytes * sum(copies),
    "A result for each row in each draw",
    "Keep fewer draws, or use {.fn bart_cv}."
  )
  rep(rows, copies)
}
