# Asks the core for any model's draws at some rows, or for summaries of them.
#
# A `request` is what `read_type()` gives, plus an `output` and what that needs. The core's module
# `summary` lists them. `which_draws` and `which_terms` restrict it.

# A data frame is encoded this many values at a time.
chunk_values <- 2^23

# `rows` holds predictors `x` in the encoding's order, and any `z`, `offset`, `weights`, `y`,
# `shares` and `by`. Returns a matrix with a column for each row, or for each group of an average,
# which holds the output for one value after another. Rows that are marked `empty` get NA.
summarise_rows <- function(object, rows, request, nthread = NULL, verbose = FALSE) {
  if (!is.null(rows$empty)) {
    filled <- which(!rows$empty)
    rest <- lapply(rows[names(rows) != "empty"], take_rows, filled)
    values <- summarise_rows(object, rest, request, nthread, verbose)
    return(values[, match(seq_along(rows$empty), filled), drop = FALSE])
  }
  rows <- with_mean_weights(rows, object, request)
  count <- nrow(rows$x)
  size <- if (is.matrix(rows$x)) {
    max(count, 1)
  } else {
    # Each chunk has a fixed cost for every column, which a few rows would not repay.
    max(chunk_values %/% max(length(object$encoding$columns), length(object[["products"]])), 256)
  }
  chunks <- max(ceiling(count / size), 1)
  check_request_memory(object, request, count * min(chunks, 2))
  if (request$output == "average") {
    rows$shares <- rows$shares %||% rep(1 / count, count)
  }
  progress <- new_progress(verbose, count, "Rows")
  parts <- lapply((seq_len(chunks) - 1) * size, function(before) {
    part <- if (chunks == 1) {
      rows
    } else {
      lapply(rows, take_rows, seq(before + 1, min(before + size, count)))
    }
    part$x <- encode(part$x, object$encoding)
    args <- c(part, core_request(object, request, nthread))
    summarise_encoded(object, args, offset_progress(progress, before))
  })
  if (chunks == 1) {
    parts[[1]]
  } else if (request$output == "average") {
    Reduce(`+`, parts)
  } else {
    do.call(cbind, parts)
  }
}

check_request_memory <- function(object, request, rows) {
  if (request$output == "draws") {
    draws <- length(request$which_draws %||% object$chain)
    check_memory(
      8 * rows * draws * max(2 * length(request$labels), 1),
      "The matrix of draws",
      "Predict fewer rows at a time, or ask for means or intervals instead of {.arg draws}."
    )
  }
}

# Adds the family and its parameters, and a seed if the answer is random.
core_request <- function(object, request, nthread = NULL) {
  parameters <- object[["family.draws"]]
  if (!is.null(request$which_draws)) {
    parameters <- parameters[request$which_draws, , drop = FALSE]
  }
  added <- list(
    family = describe_distribution(object, request$times),
    parameters = parameters,
    seed = if (request$quantity == "random") draw_seed(),
    nthread = check_threads(nthread)
  )
  c(request, added)
}

describe_distribution <- function(model, times = NULL) {
  c(list(name = model$family), family_of(model)$distribution(model, times))
}

# Runs the model's own routine on `args`, whose `x` is an encoded matrix.
summarise_encoded <- function(object, args, progress) {
  UseMethod("summarise_encoded")
}

#' @export
summarise_encoded.rustbart <- function(object, args, progress) {
  args <- c(args, forest_args(object, args$x, args$which_draws))
  args$verified <- identical(args$trees, verified$trees)
  values <- run_core(rust_predict, args, progress)
  if (!args$verified) {
    verified$trees <- args$trees
    reg.finalizer(new.env(), forget_verified)
  }
  values
}

# The trees that last passed their checksum. Any edit makes R copy them, so while they are the same
# object, `identical()` answers at once. They are let go at the next garbage collection.
verified <- new.env(parent = emptyenv())

forget_verified <- function(garbage) verified$trees <- NULL

# The trees of a fit, and the donors that the missing values in the encoded `x` need.
forest_args <- function(object, x, which_draws = NULL) {
  trees <- stored_trees(object)
  training <- function(draws) {
    rows <- spread_rows(weighted_rows(object), draws)[which_draws %||% TRUE]
    encode(take_rows(training_rows(object)$x, rows), object$encoding)
  }
  list(trees = trees, donors = find_donors(x, trees[["grid"]], length(object$chain), training))
}

# As `summarise_rows()`, for the training rows at `numbers`, with their own `weights` and `y`. They
# need no trees while yhat.train holds all that the answer depends on.
summarise_training <- function(object, request, numbers = NULL, rows = list()) {
  own <- c(training_rows(object), list(y = object$y, weights = own_weights(object)))
  rows <- with_mean_weights(replace(own, names(rows), rows), object, request)
  if (!is.null(numbers)) {
    rows <- lapply(rows, take_rows, numbers)
  }
  check_request_memory(object, request, nrow(rows$x))
  link <- object[["yhat.train"]]
  whole <- identical(dim(link), c(length(object$chain), NROW(object$y)))
  if (!whole || (request$quantity != "link" && object[["link.count"]] > 1)) {
    return(summarise_rows(object, rows, request))
  }
  if (!is.null(numbers) || !is.null(request$which_draws)) {
    link <- link[request$which_draws %||% TRUE, numbers %||% TRUE, drop = FALSE]
  }
  args <- c(list(link = link), rows[c("y", "weights")], core_request(object, request))
  run_core(rust_predict_from_link, args)
}

# The training weights, if the noise depends on them.
own_weights <- function(object) if (family_of(object)$precisions) object$weights

# Draws of f at some training rows, as draws by rows, with the values of a row side by side.
training_draws <- function(object, numbers) {
  request <- c(read_type(object, "link"), output = "draws")
  matrix(summarise_training(object, request, numbers), length(object$chain))
}

# The core's answer to a request for "draws" or "means", as users get it: draws by rows, or a vector
# of means, and either with a last dimension for the values if a row has several.
shape_values <- function(values, request) {
  labels <- request$labels
  if (is.null(labels)) {
    return(if (request$output == "means") c(values) else values)
  }
  if (request$output == "means") {
    return(structure(t(values), dimnames = list(NULL, labels)))
  }
  dim(values) <- c(nrow(values) / length(labels), length(labels), ncol(values))
  structure(aperm(values, c(1, 3, 2)), dimnames = list(NULL, NULL, labels))
}

# Some `draws` of what is `asked`, at `rows` or else at the training rows, which `own` can add to
# and `numbers` can pick from. A row of zero precision has no finite variance, and so no response or
# density.
ask_draws <- function(object, asked, draws, rows = NULL, own = list(), numbers = NULL) {
  request <- c(asked, list(output = "draws", which_draws = as.integer(draws)))
  values <- if (is.null(rows)) {
    summarise_training(object, request, numbers, own)
  } else {
    summarise_rows(object, replace(rows, names(own), own), request)
  }
  weights <- own$weights %||% if (is.null(rows)) own_weights(object)
  weights <- if (is.null(numbers)) weights else weights[numbers]
  if (asked$quantity %in% c("random", "log_density") && family_of(object)$precisions) {
    values[, weights == 0] <- NA
  }
  if (asked$quantity == "random" && has_shares(object)) {
    values <- values / rep(replace(weights, weights == 0, NA), each = nrow(values))
  }
  shape_values(values, request)
}
