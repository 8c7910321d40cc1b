# Finds what new rows lack that the training rows had, and the reverse.

# What the training rows of a `fit` cover: for each predictor, whether it has `gaps`, which
# levels are `unused` and its `ranges`; and whether any row is `empty`.
describe_coverage <- function(fit) {
  x <- training_rows(fit)$x
  inputs <- if (is.null(fit$recipe)) x else fit$x.train[predictor_inputs(fit$recipe)]
  if (any(fit$weights == 0)) {
    x <- take_rows(x, weighted_rows(fit))
  }
  unused <- fit$encoding$levels
  leveled <- which(lengths(unused) > 0)
  unused[leveled] <- Map(absent_levels, unused[leveled], unclass(x)[leveled])
  list(
    gaps = has_gaps(x),
    unused = unused,
    ranges = predictor_ranges(x, fit$encoding),
    empty = !is.null(empty_rows(inputs))
  )
}

# match() reads a column as encode() does.
absent_levels <- function(levels, column) {
  levels[tabulate(match(column, levels), length(levels)) == 0]
}

predictor_inputs <- function(recipe) {
  unique(unlist(recipe$reads[seq_along(recipe$terms)], use.names = FALSE))
}

has_gaps <- function(x) {
  if (!is.matrix(x)) {
    return(vapply(x, anyNA, NA, USE.NAMES = FALSE))
  }
  if (anyNA(x)) unname(colSums(is.na(x)) > 0) else logical(ncol(x))
}

# Whether each row is missing throughout, or NULL if none is.
empty_rows <- function(x) {
  is_empty <- function(x) {
    if (is.data.frame(x)) {
      Reduce(function(empty, column) empty & is_empty(column), x, TRUE)
    } else if (is.matrix(x)) {
      rowSums(!is.na(x)) == 0
    } else {
      is.na(x)
    }
  }
  possible <- if (is.matrix(x)) anyNA(x) else length(x) > 0 && anyNA(x[[1]], recursive = TRUE)
  empty <- if (possible) unname(is_empty(x))
  if (any(empty)) empty
}

# As `empty_rows()`, in those predictors of a formula fit that `newdata` has. NULL if a training row
# lacked them all too.
blank_rows <- function(fit, newdata) {
  if (is.null(newdata) || is.null(fit$recipe)) {
    return(NULL)
  }
  data <- as_variables(newdata, "newdata")
  inputs <- intersect(predictor_inputs(fit$recipe), names(data))
  if (is.null(empty_rows(fit$x.train[inputs]))) {
    empty_rows(new_frame(convert_columns(unclass(data)[inputs]), nrow(newdata)))
  }
}

# The `rows` of the argument `name` that an average is over: all but the `empty`.
without_empty <- function(rows, empty, name) {
  if (is.null(empty)) {
    return(rows)
  }
  if (all(empty)) {
    abort("Every predictor is missing in every row of {.arg {name}}.")
  }
  inform(
    "Every predictor is missing in {sum(empty)} row{?s} of {.arg {name}}.",
    i = "The average is over the other rows."
  )
  keep_rows(rows, which(!empty))
}

# Says where the predictors `x` hold what no training row did, other than in the `empty` rows.
inform_uncovered <- function(x, object, empty) {
  gaps <- if (anyNA(unclass(x), recursive = TRUE)) has_gaps(x) & !object$coverage$gaps
  if (any(gaps) && !is.null(empty)) {
    gaps <- gaps & has_gaps(take_rows(x, which(!empty)))
  }
  if (any(gaps) && inherits(object, "rustbart")) {
    inform(
      "{.var {object$encoding$names[gaps]}} {?is/are} missing in new rows, but in no training row.",
      i = "Those predictions average over the training values."
    )
  }
  for (j in which(lengths(object$coverage$unused) > 0)) {
    levels <- intersect(object$coverage$unused[[j]], as.character(unique(x[[j]])))
    inform_unused_levels(object$encoding$names[[j]], levels)
  }
}

inform_unused_levels <- function(name, levels) {
  if (length(levels) > 0) {
    inform(
      "{.var {name}} has {.val {levels}}, which no training row had.",
      i = "The fit knows nothing of {cli::qty(length(levels))}{?that level/those levels}."
    )
  }
}

# Where `x` is missing in a column that had no missing value in training, each of `draws` draws
# borrows the value of one training row. `training(draws)` gives those rows.
find_donors <- function(x, grid, draws, training) {
  if (!anyNA(x)) {
    return(NULL)
  }
  one_per_column <- function(values) is.integer(values) && length(values) == ncol(x)
  if (!is.list(grid) || !one_per_column(grid[["counts"]]) || !one_per_column(grid[["flags"]])) {
    abort_damaged()
  }
  columns <- which(colSums(is.na(x)) > 0 & grid$counts > 0 & grid$flags == 0)
  if (length(columns) > 0) {
    list(columns = unname(columns), values = training(draws)[, columns, drop = FALSE])
  }
}
