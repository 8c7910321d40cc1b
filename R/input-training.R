# The training data that every way in leads to.

# Holds predictors `x`, the response `y`, `weights`, `offset`, their `units` and the `row.names`. A
# formula adds its `recipe`, the `variables` that it read and its `na.action`. `numbers` are the
# rows' places in the data.
new_training <- function(
  x,
  y,
  weights = NULL,
  offset = NULL,
  y_name = "y.train",
  x_name = "x.train",
  numbers = NULL
) {
  labels <- row_labels(x)
  x <- as_predictors(x, x_name)
  if (nrow(x) < 2 || ncol(x) == 0) {
    abort(
      "{.arg {x_name}} gives {nrow(x)} row{?s} and {ncol(x)} predictor{?s}.",
      i = "A fit needs at least 2 rows and 1 predictor."
    )
  }
  check_size(nrow(x), ncol(x), x_name)
  if (is.language(y)) {
    abort("The formula must come first, or be named {.arg formula}.")
  }
  y <- plain_column(if (is.data.frame(y) && ncol(y) == 1) y[[1]] else y)
  y <- if (is.data.frame(y)) as.matrix(y) else y
  count <- if (is.matrix(y)) nrow(y) else length(y)
  if (count != nrow(x)) {
    abort("{.arg {y_name}} has {count} value{?s}, but there are {nrow(x)} rows of predictors.")
  }
  units <- c(y = column_unit(y), weights = column_unit(plain_column(weights)))
  weights <- check_weights(weights, nrow(x), numbers = numbers)
  if (!is.null(weights) && sum(weights > 0) < 2) {
    abort("{.arg weights} must be above zero in at least 2 rows.")
  }
  offset <- check_by_row(offset, nrow(x), recycle = TRUE, unit = units[["y"]], numbers = numbers)
  parts <- mget(c("x", "y", "weights", "offset", "y_name", "units"))
  structure(c(parts, list(row.names = labels)), class = "rustbart_training")
}

# As `new_training()`, but `x` may be the training data that a formula method has already made.
as_training <- function(x, y, weights, offset, ...) {
  advice <- "Give predictors and a response, or a formula and data."
  if (missing(x)) {
    abort("The predictors are missing.", i = advice)
  }
  if (inherits(x, "rustbart_training")) {
    if (!is.null(y)) {
      abort("The response is in the formula, and cannot also be an argument.")
    }
    return(x)
  }
  if (missing(y)) {
    abort("The response is missing.", i = advice)
  }
  training <- new_training(x, y, weights, offset, ...)
  # How the user wrote the offset tells "auto" whether it is a log.
  replace(training, "offset_code", list(eval.parent(quote(substitute(offset)))))
}

# Where each row lay in the data, before `subset` and `na.action`.
data_numbers <- function(training) training$source$rows %||% seq_len(NROW(training$y))

# The rows that take part in a fit.
weighted_rows <- function(training) {
  if (is.null(training$weights)) seq_len(NROW(training$y)) else which(training$weights > 0)
}
