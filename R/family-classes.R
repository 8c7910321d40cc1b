# What the families for classes share.

is_categorical <- function(y) is.factor(y) || is.character(y) || is.logical(y)

# The two values that a numeric response takes in the rows that count, or else NULL.
two_values <- function(training) {
  used <- as_double(training$y)[weighted_rows(training)]
  ends <- range(used)
  if (ends[[1]] < ends[[2]] && all(used == ends[[1]] | used == ends[[2]])) ends
}

# `y` as 0 and 1, and its two `classes` with the event last.
read_two_classes <- function(training) {
  check_one_column(training)
  name <- training$y_name
  if (!is_categorical(training$y)) {
    y <- read_numbers(training)$y
    ends <- two_values(training) %||%
      abort(paste(
        "A binary response has two values,",
        "but {.arg {name}} has {length(unique(y[weighted_rows(training)]))}."
      ))
    return(list(y = as.double(y == ends[[2]]), classes = as.character(ends)))
  }
  y <- factor(training$y)
  if (nlevels(y) != 2) {
    abort(
      "{.arg {name}} has {nlevels(y)} class{?es}: {.val {levels(y)}}.",
      i = "A response must be numeric or have exactly two classes.",
      i = if ("" %in% levels(y)) "Empty text is a class; make it {.code NA} if it means missing.",
      i = if (nlevels(y) >= 10) text_advice(levels(y), Inf)
    )
  }
  list(y = as.integer(y) - 1, classes = levels(y))
}

# Classes count from 0. Missing values stay missing.
encode_classes <- function(y, fit, rows) {
  classes <- fit$classes
  unknown <- setdiff(as.character(y[!is.na(y)]), classes)
  if (length(unknown) > 0) {
    abort("The response has {.val {unknown}}, but the fit's classes are {.val {classes}}.")
  }
  check_length(match(as.character(y), classes) - 1, rows, name = "y")
}

decode_classes <- function(y, fit) {
  if (identical(fit$classes, c("0", "1"))) {
    y
  } else if (identical(fit$classes, c("FALSE", "TRUE"))) {
    y == 1
  } else {
    factor(fit$classes[y + 1], fit$classes)
  }
}

describe_event <- function(fit) {
  if (!is.null(fit$classes)) {
    classes <- encodeString(fit$classes, quote = "\"")
    events <- count_of(sum(fit$y), "row")
    sprintf("Event: %s (against %s), in %s", classes[[2]], classes[[1]], events)
  }
}
