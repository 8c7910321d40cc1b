# Which rows an average is over, and how much each counts: the arguments `by` and `weights`.

# The elements of `background_rows()` that have an entry for each row.
row_parts <- c(
  "x",
  "z",
  "offset",
  "precisions",
  "variables",
  "numbers",
  "weights",
  "subgroups",
  "blank"
)

keep_rows <- function(rows, kept) {
  parts <- intersect(row_parts, names(rows))
  replace(rows, parts, lapply(rows[parts], take_rows, kept))
}

filled_rows <- function(rows) if (any(rows$blank)) keep_rows(rows, which(!rows$blank)) else rows

# A column of `newdata`, or else of the training data, at the rows `numbers`.
read_column <- function(name, fit, newdata, numbers, argument) {
  data <- as_variables(newdata %||% fit$x.train, "newdata")
  if (is.null(newdata) && is.null(fit$recipe)) {
    names(data) <- fit$encoding$names
  }
  if (!name %in% names(data)) {
    meant <- nearest(name, names(data) %||% character())
    holder <- if (is.null(newdata)) "a variable of the model" else "in {.arg newdata}"
    abort(
      paste0("{.arg {argument}} needs {.var {name}}, which is not ", holder, "."),
      i = if (length(meant) > 0) "Did you mean {.var {meant}}?",
      i = if (is.null(newdata)) "For any other column, give the data as {.arg newdata}."
    )
  }
  column <- plain_column(data[[match_names(names(data), name, "newdata")]])
  if (!is.atomic(column) || NCOL(column) > 1) {
    abort("{.arg {argument}} needs {.var {name}} to be a vector, not {describe(column)}.")
  }
  unname(column[numbers])
}

# Adds to `rows` the data frame of their `subgroups`, and their `weights` in an average. Those that
# are `blank` stay only in a table that lists `each` row.
describe_subgroups <- function(rows, fit, newdata, by, weights, each) {
  rows <- if (each) rows else without_empty(rows, rows$blank, "newdata")
  if (inherits(by, "formula")) {
    terms <- read_terms(by[[length(by)]], character())$predictors
    by <- names(terms)
    calls <- by[!vapply(terms, is.name, NA) & !by %in% colnames(newdata %||% fit$x.train)]
    if (length(calls) > 0) {
      abort(
        "{.arg by} takes names of columns, not {.code {calls}}.",
        i = "Put the values in a column, and give the data as {.arg newdata}."
      )
    }
  }
  if (!is.null(by) && (!is.character(by) || anyNA(by))) {
    abort("{.arg by} must be names of columns, not {describe(by)}.")
  }
  columns <- sapply(unique(by), read_column, fit, newdata, rows$numbers, "by", simplify = FALSE)
  rows$subgroups <- if (length(columns) > 0) new_frame(columns, length(rows$numbers))
  if (rlang::is_string(weights)) {
    column <- read_column(weights, fit, newdata, rows$numbers, "weights")
    rows$weights <- check_weights(column, length(column))
  } else if (!is.null(weights)) {
    weights <- if (is.null(newdata)) without_omitted(weights, fit) else weights
    rows$weights <- check_weights(weights, NROW(newdata %||% fit$y))[rows$numbers]
  }
  rows
}

# Gives each row the number of its subgroup, `by`, and its share in that subgroup's average.
# `groups` labels the subgroups, which are those that `all` the rows had before some were left out.
share_rows <- function(rows, all = rows) {
  if (is.null(rows$subgroups) && is.null(rows$weights)) {
    return(rows)
  }
  numbers <- number_subgroups(all$subgroups, length(all$numbers))
  rows$by <- numbers[match(rows$numbers, all$numbers)]
  rows$groups <- take_rows(all$subgroups, match(seq_len(max(numbers)), numbers))
  weights <- rows$weights %||% rep(1, length(rows$by))
  weights <- weights / max(weights, .Machine$double.xmin)
  totals <- as.vector(tapply(weights, factor(rows$by, seq_len(max(numbers))), sum, default = 0))
  if (any(totals == 0) && is.null(rows$groups)) {
    abort("{.arg weights} must be above zero in a row that is averaged.")
  }
  if (any(totals == 0)) {
    abort(
      "The subgroup where {word_subgroup(rows$groups, match(0, totals))} has no rows to average.",
      i = "Merge it with another, or leave it out of {.arg newdata}."
    )
  }
  rows$shares <- weights / totals[rows$by]
  rows
}

word_subgroup <- function(groups, number) {
  paste(names(groups), "is", vapply(take_rows(groups, number), format_values, ""))
}

# The first column changes fastest, and missing values make a subgroup of their own, last.
number_subgroups <- function(subgroups, count) {
  numbers <- rep(1, count)
  for (column in rev(as.list(subgroups))) {
    values <- sort(unique(column), na.last = TRUE)
    numbers <- (numbers - 1) * length(values) + match(column, values)
    numbers <- match(numbers, sort(unique(numbers)))
  }
  as.integer(numbers)
}

# Each row of the data frame `first` beside each of `second`, which changes more slowly. Either can
# be NULL.
cross_labels <- function(first, second) {
  if (is.null(first) || is.null(second)) {
    return(first %||% second)
  }
  count <- c(nrow(first), nrow(second))
  first <- take_rows(first, rep(seq_len(count[[1]]), count[[2]]))
  second <- take_rows(second, rep(seq_len(count[[2]]), each = count[[1]]))
  new_frame(c(first, second), prod(count))
}

# The names of a row's values as a data frame, if it has several.
value_labels <- function(asked) {
  if (!is.null(asked$labels)) new_frame(list(outcome = asked$labels), length(asked$labels))
}
