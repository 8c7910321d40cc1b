# The training data that every way in leads to, and the reading of the response.

# Holds predictors `x`, the response `y`, `weights`, `offset`, their `units` and the `row.names`. A
# formula adds its `recipe`, the `variables` that it read and its `na.action`.
new_training <- function(
  x,
  y,
  weights = NULL,
  offset = NULL,
  y_name = "y.train",
  x_name = "x.train"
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
  if (!is.null(y) && NCOL(y) != 1) {
    abort("{.arg {y_name}} must be one column, not {NCOL(y)}.")
  }
  y <- plain_column(if (is.data.frame(y)) y[[1]] else y)
  if (length(y) != nrow(x)) {
    abort("{.arg {y_name}} has {length(y)} value{?s}, but there are {nrow(x)} rows of predictors.")
  }
  units <- c(y = column_unit(y), weights = column_unit(plain_column(weights)))
  weights <- check_weights(weights, nrow(x))
  if (!is.null(weights) && sum(weights > 0) < 2) {
    abort("{.arg weights} must be above zero in at least 2 rows.")
  }
  offset <- check_by_row(offset, nrow(x), recycle = TRUE, unit = units[["y"]])
  parts <- mget(c("x", "y", "weights", "offset", "y_name", "units"))
  structure(c(parts, list(row.names = labels)), class = "rustbart_training")
}

# The formula method hands its own training data to the default method.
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
  new_training(x, y, weights, offset, ...)
}

# The rows that take part in a fit.
weighted_rows <- function(training) {
  if (is.null(training$weights)) seq_along(training$y) else which(training$weights > 0)
}

# Returns the `family`, `y` as numbers, and for a binary response its two `classes`, event last.
read_response <- function(training, family) {
  y <- training$y
  name <- training$y_name
  if (!is.atomic(y) || is.complex(y) || is.raw(y)) {
    abort("{.arg {name}} must be numbers, logical values, text or a factor, not {describe(y)}.")
  }
  categorical <- is.factor(y) || is.character(y) || is.logical(y)
  y <- if (categorical) factor(y, exclude = c(NA, "NaN"[!is.factor(y)])) else as_double(y)
  if (anyNA(y)) {
    abort(
      "{.arg {name}} is missing in {sum(is.na(y))} row{?s}, first in row {which.max(is.na(y))}.",
      i = "Remove those rows, or use a formula with {.code na.action = na.omit}."
    )
  }
  response <- if (categorical) read_classes(y, name, family) else read_numbers(y, training, family)
  if (response$family == "probit" && any(training$weights != 1)) {
    abort(
      "{.arg weights} cannot be used with a binary response.",
      i = "They scale the error variance, which probit fixes at 1. For counts, repeat the rows."
    )
  }
  response
}

read_classes <- function(y, name, family) {
  if (nlevels(y) != 2) {
    abort(
      "{.arg {name}} has {nlevels(y)} class{?es}: {.val {levels(y)}}.",
      i = "A response must be numeric or have exactly two classes.",
      i = if ("" %in% levels(y)) "Empty text is a class; make it {.code NA} if it means missing.",
      i = if (nlevels(y) >= 10) text_advice(levels(y), Inf)
    )
  }
  list(
    family = if (family == "auto") "probit" else family,
    y = as.integer(y) - 1,
    classes = levels(y)
  )
}

read_numbers <- function(y, training, family) {
  name <- training$y_name
  check_by_row(y, length(y), name = name)
  used <- y[weighted_rows(training)]
  ends <- range(used)
  if (ends[[1]] == ends[[2]]) {
    abort("{.arg {name}} is constant: every value is {ends[[1]]}.")
  }
  two_valued <- all(used == ends[[1]] | used == ends[[2]])
  if (family == "probit" && !two_valued) {
    abort("Probit needs a response with two values, but {.arg {name}} has {length(unique(used))}.")
  }
  if (family == "probit" || (family == "auto" && two_valued && all(ends == 0:1))) {
    return(list(family = "probit", y = as.double(y == ends[[2]]), classes = as.character(ends)))
  }
  if (family == "auto" && two_valued && all(ends == 1:2)) {
    inform(
      "{.arg {name}} is all 1 or 2, and is fitted by regression.",
      i = "For classification, make it a factor."
    )
  }
  list(family = "gaussian", y = y, classes = NULL)
}
