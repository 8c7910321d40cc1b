# Class probabilities in the one shape that other packages take: a column for each class.

# predict() gives two classes as a vector, the event's, and more as a matrix of rows by classes.
# This gives a matrix with a column for each of `levels`. A level without training rows has
# probability zero. `other` is the value for the first of two classes.
by_class <- function(values, object, levels = object$classes, other = 1 - values) {
  if (!is.matrix(values)) {
    values <- cbind(other, values)
  }
  positions <- match(levels, object$classes, nomatch = ncol(values) + 1)
  columns <- cbind(values, 0 * values[, 1])[, positions, drop = FALSE]
  structure(columns, dimnames = list(NULL, levels))
}

# One of "fit", "lwr" and "upr" from an interval: a vector, or a matrix of rows by classes.
interval_part <- function(interval, part) {
  if (is.matrix(interval)) {
    unname(interval[, part])
  } else {
    matrix(asplit(interval, 3)[[part]], nrow(interval), dimnames = list(NULL, colnames(interval)))
  }
}

# Draws of rows as a list of matrices, one for each value that a row has.
draws_by_value <- function(draws) {
  if (is.matrix(draws)) list(draws) else asplit(draws, 3)
}
