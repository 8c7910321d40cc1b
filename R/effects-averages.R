# Draws of the mean response over some rows, with variables held at given values.
#
# `rows` is what `prepare_rows()` gives, plus the `variables` that a formula reads and whether the
# offset was `given` rather than read from them. A data frame of `settings` has a column for each
# held variable: a vector, or a list whose elements may have a value for each row.

# The rows of `newdata`, or else the training rows, with their `numbers`. `newdata` may leave out
# the variables of `settings`.
background_rows <- function(fit, newdata = NULL, offset = NULL, settings = NULL) {
  if (is.null(newdata)) {
    numbers <- weighted_rows(fit)
    rows <- c(training_rows(fit), list(variables = if (!is.null(fit$recipe)) fit$x.train))
    rows["offset"] <- list(training_offset(fit, offset))
    rows$weights <- rows_stood_for(fit)
    if (length(numbers) < NROW(fit$y)) {
      rows <- lapply(rows, take_rows, numbers)
    }
  } else {
    newdata <- complete_rows(fit, newdata, settings)
    rows <- prepare_rows(fit, newdata, offset)
    rows$empty <- NULL
    rows$variables <- if (!is.null(fit$recipe)) newdata
    numbers <- seq_len(nrow(rows$x))
  }
  # As in predict(), the argument replaces offset(), except in new rows of a fit that had both.
  added <- !is.null(newdata) && isTRUE(fit$recipe$extra_offset)
  c(rows, list(numbers = numbers, given = !is.null(offset) && !added))
}

# `newdata` as a data frame, with the held variables at their first setting.
complete_rows <- function(fit, newdata, settings) {
  if (!is.data.frame(newdata) && length(dim(newdata)) != 2) {
    abort("{.arg newdata} must be a data frame, not {describe(newdata)}.")
  }
  count <- nrow(newdata)
  if (count == 0) {
    abort("{.arg newdata} has no rows.")
  }
  columns <- convert_columns(as.list(as_variables(newdata, "newdata")))
  first <- take_rows(settings, rep(1, count))
  predictors <- fit$encoding$names
  if (!is.null(fit$recipe)) {
    first <- first[names(first) %in% formula_variables(fit)]
  } else if (!all(nzchar(fit$encoding$given)) || !all(nzchar(names(columns)))) {
    # Columns go by position, unless they have the names x1, x2, ... that the fit made up.
    named <- all(setdiff(predictors, names(first)) %in% names(columns))
    return(if (named) new_frame(c(first, columns)[predictors], count) else newdata)
  }
  new_frame(replace(columns, names(first), first), count)
}

# Which predictors read any of the variables `held`, and which of those read others too.
held_predictors <- function(fit, held, sources = predictor_sources(fit)) {
  count <- tabulate(
    rep(seq_along(sources), lengths(sources))[unlist(sources) %in% held],
    length(sources)
  )
  touched <- which(count > 0)
  # A term can also read a whole matrix, which cannot be held.
  reads <- fit$recipe$reads[fit$recipe$origin[touched]]
  free <- setdiff(unlist(reads), held)
  direct <- fit$encoding$names[touched] %in% held
  list(positions = touched, mixed = any(free %in% unlist(reads[!direct])))
}

# The predictors at `positions`, made from the data frame `variables`.
make_predictors <- function(fit, positions, variables) {
  names <- fit$encoding$names[positions]
  derived <- !names %in% names(variables)
  predictors <- unclass(variables)[names]
  if (any(derived)) {
    terms <- unique(fit$recipe$origin[positions[derived]])
    predictors[derived] <- replay_terms(fit$recipe, terms, variables)
  }
  for (j in which(is_factor_type(fit$encoding$types[positions]))) {
    check_held_levels(unique(predictors[[j]]), fit$encoding$levels[[positions[[j]]]], names[[j]])
  }
  predictors
}

# The variables of `rows`, with those of the one-row `setting` repeated in their place.
held_variables <- function(rows, setting) {
  count <- nrow(rows$x)
  held <- lapply(setting, function(value) {
    value <- if (is.list(value)) value[[1]] else value
    value[rep_len(seq_along(value), count)]
  })
  new_frame(replace(as.list(rows$variables), names(held), held), count)
}

# The predictors and offsets of `rows` under one setting, for `summarise_rows()`.
hold_rows <- function(fit, rows, setting) {
  positions <- held_predictors(fit, names(setting))$positions
  variables <- held_variables(rows, setting)
  predictors <- make_predictors(fit, positions, variables)
  x <- rows$x
  if (is.matrix(x)) {
    x[, positions] <- unlist(lapply(predictors, as_double))
  } else if (length(positions) > 0) {
    x <- new_frame(replace(unclass(x), positions, predictors), nrow(x))
    x <- add_term_predictors(fit, x, names(setting))
  }
  z <- held_group_columns(fit, rows, setting)
  for (multipliers in ask_terms("multipliers", fit, variables, x)) {
    z[, colnames(multipliers)] <- multipliers
  }
  precisions <- held_precisions(fit, rows, variables, names(setting))
  list(x = x, z = z, offset = held_offset(fit, rows, setting), precisions = precisions)
}

# For each data frame in the list `foci`, the averages over `rows` of what is `asked`: a matrix of
# draws by settings, then by the subgroups of `share_rows()`, then by a row's values.
held_averages <- function(fit, rows, foci, asked, nthread, verbose = FALSE) {
  sources <- predictor_sources(fit)
  held <- lapply(foci, function(settings) held_predictors(fit, names(settings), sources))
  rows <- if (is.null(rows$shares)) share_rows(rows) else rows
  # The trees give an average directly only if it is linear in them, the rows count alike, and each
  # held column is constant.
  constant <- function(settings, held) {
    !held$mixed && !any(vapply(settings, is.list, NA)) && !moves_groups(fit, names(settings))
  }
  direct <- is_linear_type(fit, asked) && is.null(rows$shares) && !has_multipliers(fit)
  direct <- direct & unlist(Map(constant, foci, held))
  averages <- vector("list", length(foci))
  if (any(direct)) {
    averages[direct] <- averages_from_trees(fit, rows, foci[direct], held[direct], nthread)
  }
  averages[!direct] <- lapply(foci[!direct], averages_from_rows, fit, rows, asked, nthread, verbose)
  averages
}

averages_from_rows <- function(settings, fit, rows, asked, nthread, verbose) {
  shape <- c(length(fit$chain), values_per_row(asked), max(rows$by, 1), nrow(settings))
  check_memory(32 * prod(shape), "Keeping the draws", "Give fewer subgroups or values.")
  request <- c(asked, list(output = "average", groups = shape[[3]]))
  progress <- new_progress(verbose, nrow(settings), "Settings")
  average <- function(j) {
    if (!is.null(progress)) {
      progress(j - 1)
    }
    held <- hold_rows(fit, rows, take_rows(settings, j))
    summarise_rows(fit, c(held, list(shares = rows$shares, by = rows$by)), request, nthread)
  }
  averages <- vapply(seq_len(nrow(settings)), average, numeric(prod(shape[1:3])))
  matrix(aperm(array(averages, shape), c(1, 4, 3, 2)), shape[[1]])
}

averages_from_trees <- function(fit, rows, foci, held, nthread) {
  x <- encode(rows$x, fit$encoding)
  encoded <- Map(encode_focus, foci, lapply(held, `[[`, "positions"), MoreArgs = list(fit = fit))
  # One row that is missing wherever the rows or the settings are, to ask for their donors.
  gaps <- t(ifelse(has_gaps(x), NA, 0))
  for (focus in encoded) {
    gaps[focus$columns[colSums(is.na(focus$settings)) > 0]] <- NA
  }
  args <- list(x = x, z = rows$z, foci = encoded, nthread = check_threads(nthread))
  with_offsets <- function(values, settings) {
    if (!is.null(rows$offset)) {
      mean_offset <- function(j) mean(held_offset(fit, rows, take_rows(settings, j)))
      values <- values + vapply(seq_len(nrow(settings)), mean_offset, 0)
    }
    matrix(values, ncol = nrow(settings), byrow = TRUE)
  }
  Map(with_offsets, run_core(rust_dependence, c(args, forest_args(fit, gaps))), foci)
}

# The encoded `columns` of the predictors at `positions`, and their values at each of the
# `settings`.
encode_focus <- function(settings, positions, fit) {
  encoding <- fit$encoding
  predictors <- make_predictors(fit, positions, settings)
  widths <- tabulate(encoding$variable, length(encoding$names))[positions]
  values <- Map(encode_variable, predictors, positions, widths, list(encoding))
  list(
    columns = as.integer(unlist(lapply(positions, function(j) which(encoding$variable == j)))),
    settings = matrix(as.double(unlist(values)), nrow(settings))
  )
}
