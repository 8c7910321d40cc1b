# Lines new rows up with the training data: their columns, types and levels.

# Returns the predictors `x`, in the encoding's order, and each row's `z`, its `offset`, whether it
# is `empty` as no training row was, and any `precisions` that its mean depends on. `new_levels` is
# "error", "missing" or "inform".
prepare_rows <- function(object, newdata, offset = NULL, new_levels = "error", name = "newdata") {
  recipe <- object$recipe
  own_offset <- NULL
  given <- newdata
  if (!is.null(recipe)) {
    positions <- seq_along(if (reads_offset_terms(object, offset)) recipe$replay else recipe$terms)
    variables <- new_variables(recipe, positions, newdata, name)
    values <- replay_values(recipe, positions, unclass(variables), nrow(variables))
    newdata <- new_frame(values[seq_along(recipe$terms)], nrow(variables))
    newdata <- add_term_predictors(object, newdata)
    if (length(values) > length(recipe$terms)) {
      own_offset <- sum_offset_terms(values[-seq_along(recipe$terms)], response_unit(object))
    }
  }
  x <- match_predictors(newdata, object$encoding, name)
  check_levels(x, object$encoding, new_levels, takes_missing = inherits(object, "rustbart"))
  empty <- NULL
  # A fold of cross-validation has no coverage, and scores every row.
  if (!is.null(object$coverage)) {
    if (!object$coverage$empty && anyNA(if (is.null(recipe)) x else unclass(variables), TRUE)) {
      inputs <- if (!is.null(recipe)) unclass(variables)[predictor_inputs(recipe)]
      empty <- empty_rows(if (is.null(recipe)) x else new_frame(inputs, nrow(x)))
    }
    inform_uncovered(x, object, empty)
  }
  rows <- list(x = x, offset = new_offset(object, offset, own_offset, nrow(x), name, empty))
  rows$z <- term_columns(object, given, x)
  rows$empty <- empty
  rows$precisions <- new_precisions(object, given, nrow(x))
  review_group_rows(object, given, rows, count = !is.null(object$coverage))
  rows
}

# The columns that the terms at `positions` of a recipe make of `newdata`. Offsets follow the
# predictors.
replay_terms <- function(recipe, positions, newdata) {
  variables <- new_variables(recipe, positions, newdata, "newdata")
  values <- replay_values(recipe, positions, unclass(variables), nrow(variables))
  flatten_columns(values, nrow(variables))
}

# The rows of `x.test`, or NULL if there are none.
prepare_test_rows <- function(object, x_test, offset_test, new_levels) {
  if (!is.null(x_test) && !identical(dim(x_test), c(0L, 0L))) {
    prepare_rows(object, x_test, offset_test, new_levels, "x.test")
  } else if (!is.null(offset_test)) {
    abort("{.arg offset.test} was given without {.arg x.test}.")
  }
}

training_rows <- function(object) {
  x <- if (is.null(object$recipe)) object$x.train else object$recipe$predictors
  rows <- list(x = x, z = object[["z"]], offset = object$offset)
  rows$precisions <- if (has_weighted_means(object)) object$weights
  rows
}

match_predictors <- function(newdata, encoding, name) {
  count <- length(encoding$names)
  if (count > 1 && is.vector(newdata) && is.atomic(newdata)) {
    newdata <- t(newdata)
  }
  x <- as_predictors(newdata, name)
  found <- column_names(x)
  same <- identical(found, encoding$given)
  positions <- if (same) seq_along(found) else match_columns(found, encoding, name)
  if (is.matrix(x) && all(encoding$types %in% c("numeric", "logical"))) {
    return(if (identical(positions, seq_len(ncol(x)))) x else x[, positions, drop = FALSE])
  }
  columns <- if (is.matrix(x)) {
    matrix_columns(x[, positions, drop = FALSE])
  } else {
    unclass(x)[positions]
  }
  plain <- encoding$types == "numeric" & vapply(columns, is.vector, NA, "numeric")
  for (j in which(!plain)) {
    check_type(columns[[j]], encoding$types[[j]], encoding$names[[j]])
  }
  new_frame(columns, nrow(x))
}

# The position in the new data of each training column.
match_columns <- function(found, encoding, name) {
  wanted <- encoding$given
  if (all(nzchar(wanted)) && all(nzchar(found))) {
    return(match_names(found, wanted, name))
  }
  if (length(found) != length(wanted)) {
    abort(
      "{.arg {name}} has {length(found)} column{?s}, but the training data had {length(wanted)}.",
      i = "Columns are matched by position unless both sides name them all."
    )
  }
  conflict <- nzchar(found) & found != wanted & (nzchar(wanted) | found %in% wanted)
  if (any(conflict)) {
    abort(
      paste(
        "Column {which(conflict)[[1]]} of {.arg {name}} is {.var {found[conflict][[1]]}},",
        "but in the training data it was {.var {encoding$names[conflict][[1]]}}."
      ),
      i = "Columns are matched by position unless both sides name them all."
    )
  }
  seq_along(found)
}

match_names <- function(found, wanted, name) {
  positions <- match(wanted, found)
  if (anyNA(positions)) {
    abort(paste(
      "{.arg {name}} lacks the {cli::qty(sum(is.na(positions)))}column{?s}",
      "{.var {wanted[is.na(positions)]}}."
    ))
  }
  repeated <- if (anyDuplicated(found)) intersect(wanted, found[duplicated(found)])
  if (length(repeated) > 0) {
    abort("{.arg {name}} has more than one column named {.var {repeated}}.")
  }
  positions
}

check_type <- function(column, wanted, name) {
  found <- column_type(column, name)
  same <- found == wanted ||
    all(is_factor_type(c(found, wanted))) ||
    (wanted == "logical" && found == "numeric" && all(column %in% c(0, 1, NA))) ||
    all(is.na(column))
  if (!same) {
    abort(paste0(
      "Column {.var {name}} is {describe_type(found)}, ",
      "but in the training data it was {describe_type(wanted)}."
    ))
  }
}

describe_type <- function(type) {
  if (is_factor_type(type)) "a factor or text" else type
}

unseen_levels <- function(column, levels) {
  values <- if (is.factor(column)) levels(column)[unique(as.integer(column))] else unique(column)
  values <- as.character(values)
  unique(values[!values %in% c(levels, NA)])
}

check_levels <- function(x, encoding, new_levels, takes_missing) {
  if (new_levels == "missing") {
    return(invisible())
  }
  for (j in which(is_factor_type(encoding$types))) {
    new <- unseen_levels(x[[j]], encoding$levels[[j]])
    if (length(new) == 0) {
      next
    }
    found <- paste(
      "Column {.var {encoding$names[[j]]}} has",
      "{cli::qty(length(new))}{?a level that was/levels that were} not in the training data:",
      "{.val {new}}."
    )
    if (new_levels == "inform") {
      inform(found, i = "{cli::qty(length(new))}{?It is/They are} treated as missing.")
    } else {
      abort(
        found,
        i = "The known levels are {.val {encoding$levels[[j]]}}.",
        i = if (takes_missing) {
          "Set new levels to {.code NA}, or give {.fn predict} {.code new.levels = \"missing\"}."
        }
      )
    }
  }
}
