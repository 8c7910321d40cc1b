# Asks the core for any model's draws at some rows, or for summaries of them.

# A data frame is encoded this many values at a time.
chunk_values <- 2^23

# Row numbers up to `count`, in blocks whose `draws` take no more than a chunk.
row_blocks <- function(count, draws) {
  rows <- seq_len(count)
  unname(split(rows, (rows - 1) %/% max(chunk_values %/% draws, 1)))
}

# `rows` holds predictors `x` in the encoding's order, an `offset` and, for prediction intervals,
# `weights`. Returns a matrix with a column for each row, whose rows depend on `output`: the
# "draws", the "means", or to "describe" them the mean, the standard deviation and the quantiles at
# `probabilities`. "average" instead gives each draw's average over the rows. Rows that are marked
# `empty` get NA.
summarise_rows <- function(
  object,
  rows,
  output,
  probit,
  probabilities = NULL,
  nthread = NULL,
  verbose = FALSE
) {
  if (!is.null(rows$empty)) {
    filled <- which(!rows$empty)
    rest <- lapply(rows[names(rows) != "empty"], take_rows, filled)
    values <- summarise_rows(object, rest, output, probit, probabilities, nthread, verbose)
    return(values[, match(seq_along(rows$empty), filled), drop = FALSE])
  }
  count <- nrow(rows$x)
  size <- if (is.matrix(rows$x)) {
    max(count, 1)
  } else {
    max(chunk_values %/% max(length(object$encoding$columns), length(object[["products"]])), 1)
  }
  chunks <- max(ceiling(count / size), 1)
  if (output == "draws") {
    check_memory(
      8 * count * length(object$chain) * min(chunks, 2),
      "The matrix of draws",
      "Predict fewer rows at a time, or ask for means or intervals instead of {.arg draws}."
    )
  }
  args <- list(
    output = output,
    probit = probit,
    probabilities = probabilities,
    sigma = object[["sigma"]],
    nthread = check_threads(nthread)
  )
  progress <- new_progress(verbose, count, "Rows")
  parts <- lapply((seq_len(chunks) - 1) * size, function(before) {
    part <- if (chunks == 1) {
      rows
    } else {
      lapply(rows, take_rows, seq(before + 1, min(before + size, count)))
    }
    part$x <- encode(part$x, object$encoding)
    values <- summarise_encoded(object, c(args, part), offset_progress(progress, before))
    if (output == "average") values * nrow(part$x) / count else values
  })
  if (chunks == 1) {
    parts[[1]]
  } else if (output == "average") {
    Reduce(`+`, parts)
  } else {
    do.call(cbind, parts)
  }
}

# Runs the model's own routine on `args`, whose `x` is an encoded matrix.
summarise_encoded <- function(object, args, progress) {
  UseMethod("summarise_encoded")
}

#' @export
summarise_encoded.rustbart <- function(object, args, progress) {
  run_core(rust_predict, c(args, forest_args(object, args$x)), progress)
}

# The trees of a fit, and the donors that the missing values in the encoded `x` need.
forest_args <- function(object, x) {
  trees <- stored_trees(object)
  training <- function(draws) {
    encode(
      take_rows(training_rows(object)$x, spread_rows(weighted_rows(object), draws)),
      object$encoding
    )
  }
  list(trees = trees, donors = find_donors(x, trees[["grid"]], length(object$chain), training))
}

# Draws of f at some training rows, from yhat.train if the fit has all of it.
training_draws <- function(object, rows) {
  if (identical(dim(object[["yhat.train"]]), c(length(object$chain), length(object$y)))) {
    return(object$yhat.train[, rows, drop = FALSE])
  }
  summarise_rows(object, lapply(training_rows(object), take_rows, rows), "draws", probit = FALSE)
}
