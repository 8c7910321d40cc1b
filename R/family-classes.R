# What the families for classes share.

is_categorical <- function(y) is.factor(y) || is.character(y) || is.logical(y)

# The two values that a numeric response takes in the rows that count, or else NULL.
two_values <- function(training) {
  if (NCOL(training$y) != 1) {
    return(NULL)
  }
  y <- as_double(training$y)
  rows <- weighted_rows(training)
  # The first few rows rule out most responses.
  if (length(unique(y[rows[seq_len(min(length(rows), 10))]])) > 2) {
    return(NULL)
  }
  used <- y[rows]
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
  y <- as_classes(training$y, name, data_numbers(training))
  if (nlevels(y) != 2) {
    abort(
      "{.arg {name}} has {nlevels(y)} class{?es}: {.val {levels(y)}}.",
      i = if (nlevels(y) < 2) "A fit needs two or more." else "This model takes exactly two.",
      i = if ("" %in% levels(y)) "Empty text is a class; make it {.code NA} if it means missing.",
      i = if (nlevels(y) >= 10) text_advice(levels(y), Inf)
    )
  }
  list(y = as.integer(y) - 1, classes = levels(y))
}

# A factor without its unused levels.
as_classes <- function(y, name, numbers) {
  y <- factor(y)
  if (anyNA(y)) {
    abort(
      "{.arg {name}} has {.code NA} as a level, first in row {numbers[is.na(y)][[1]]}.",
      i = "Name that level, or make it missing with {.fn factor}."
    )
  }
  y
}

check_whole_weights <- function(weights, family, numbers = NULL, advice = NULL) {
  wrong <- !is_count(as.double(weights))
  if (any(wrong)) {
    abort(
      paste(
        "{.arg weights} count rows, and for family {.val {family}} must be whole numbers,",
        "but {first_row(weights, wrong, numbers)}."
      ),
      i = advice
    )
  }
}

# Whole weights, as the core takes them: NULL if each row counts once.
repeats <- function(weights) if (any(round(as.double(weights)) != 1)) round(weights)

check_link_offset <- function(offset, link, numbers = NULL) {
  too_far <- abs(as.double(offset)) > largest_probit_offset
  if (any(too_far)) {
    abort(paste(
      "{.arg offset} is on the {link} scale and must be within {largest_probit_offset} of zero,",
      "but {first_row(offset, too_far, numbers)}."
    ))
  }
}

# Of some `class_outcomes()`. The Brier score is halved, which for two classes gives the usual one.
class_scores <- function(outcomes) {
  counts <- outcomes$counts / sum(outcomes$counts)
  chances <- outcomes$chances
  squares <- sum(counts * (1 - 2 * chances + rowSums(chances^2)))
  chosen <- cbind(seq_len(nrow(chances)), max.col(chances, "first"))
  c(accuracy = sum(counts[chosen]), `Brier score` = squares / 2)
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
    events <- count_of(sum(fit$y[weighted_rows(fit)]), "row")
    sprintf("Event: %s (against %s), in %s", classes[[2]], classes[[1]], events)
  }
}
