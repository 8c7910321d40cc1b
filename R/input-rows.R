# Which rows of the data a fit uses, what they are called, and ways to pick a few of them.

# The row names of a data frame or matrix. Automatic ones stay numbers, which take no memory.
row_labels <- function(data) {
  if (is.data.frame(data)) {
    attr(data, "row.names")
  } else if (length(dim(data)) == 2) {
    rownames(data)
  }
}

named_rows <- function(columns, rows, labels) {
  frame <- new_frame(columns, rows)
  if (is.null(labels) || anyDuplicated(labels)) frame else structure(frame, row.names = labels)
}

# `values`, a vector or a matrix, with `labels` as the names of its rows.
with_row_names <- function(values, labels) {
  if (is.matrix(values)) `rownames<-`(values, labels) else stats::setNames(values, labels)
}

# The `rows` that `subset` chooses and `na.action` keeps, and their `labels`. `na.action` sees the
# response alone.
select_rows <- function(y, subset, na.action, labels) {
  labels <- if (length(labels) == NROW(y)) labels
  rows <- if (is.null(subset)) seq_len(NROW(y)) else subset_rows(subset, NROW(y), labels)
  omitted <- NULL
  if (anyNA(y) && !is.data.frame(y)) {
    response <- data.frame(y = ifelse(missing_responses(y)[rows], NA, 0), row = rows)
    kept <- match.fun(na.action %||% getOption("na.action", "na.omit"))(response)
    omitted <- attr(kept, "na.action")
    if (!is.null(omitted) && !is.null(labels)) {
      names(omitted) <- labels[rows[omitted]]
    }
    rows <- kept$row
  }
  list(rows = rows, na.action = omitted, labels = labels[rows])
}

subset_rows <- function(subset, count, row_names) {
  refuse_test_rows(subset)
  if (is.logical(subset)) {
    if (length(subset) != count) {
      abort("{.arg subset} has {length(subset)} value{?s}, but there are {count} rows.")
    }
    return(unname(which(subset)))
  }
  rows <- if (is.character(subset)) {
    match(subset, row_names)
  } else if (is.numeric(subset) && !anyNA(subset) && (all(subset >= 0) || all(subset <= 0))) {
    seq_len(count)[subset]
  } else {
    abort("{.arg subset} must be logical values, row numbers or row names, not {describe(subset)}.")
  }
  if (anyNA(rows)) {
    abort("{.arg subset} names rows that are not in the data.")
  }
  rows
}

# Values for the whole data also serve a `fit` that left out the rows without a response.
without_omitted <- function(values, fit) {
  omitted <- fit$na.action
  whole <- length(omitted) > 0 && length(values) == NROW(fit$y) + length(omitted)
  if (whole) values[-omitted] else values
}

# At most `most` of `values`, from the first to the last.
evenly_spaced <- function(values, most) {
  values[round(seq(1, length(values), length.out = min(most, length(values))))]
}

# Multiples of the golden ratio cover the rows evenly, however they are sorted.
spread_rows <- function(rows, count) {
  rows[floor((seq_len(count) * (sqrt(5) - 1) / 2) %% 1 * length(rows)) + 1]
}

# At most `most` of `rows`, always the same ones.
sample_rows <- function(rows, most) {
  if (length(rows) <= most) rows else sort(utils::head(unique(spread_rows(rows, 3 * most)), most))
}
