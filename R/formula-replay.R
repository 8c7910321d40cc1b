# Rebuilds a formula's terms from new rows, and checks when fitting that this gives the same values.

# The values of the terms at `positions`, for the `rows` of converted `variables`.
replay_values <- function(recipe, positions, variables, rows, root = baseenv()) {
  calls <- is_computed(recipe)[positions]
  values <- recipe$replay[positions]
  values[!calls] <- variables[unlist(recipe$reads[positions[!calls]], use.names = FALSE)]
  if (any(calls)) {
    read <- unique(unlist(recipe$reads[positions[calls]], use.names = FALSE))
    joined <- Map(append_rows, unclass(recipe$anchors)[read], variables[read])
    scope <- list2env(joined, parent = list2env(recipe$objects, parent = root))
    ahead <- nrow(recipe$anchors)
    found <- term_values(recipe, positions[calls], list(), scope, ahead + rows)
    for (label in intersect(names(found), names(recipe$expected))) {
      # The anchors must keep their values, though a fit saved as text has lost some digits.
      anchored <- take_rows(found[[label]], seq_len(ahead))
      if (!same_values(anchored, recipe$expected[[label]], 1e-6)) {
        abort_unstable(label)
      }
    }
    values[calls] <- lapply(found, take_rows, ahead + seq_len(rows))
  }
  values
}

abort_unstable <- function(labels) {
  abort(
    "{.code {labels}} cannot be computed from one row at a time.",
    i = "{cli::qty(length(labels))}Make {?it a column/them columns} of the data first.",
    i = "A term must not depend on other rows, or on the units that R picks for a time difference."
  )
}

# Takes the result of `learn_recipe()`. Returns its recipe with the `objects` that it needs from
# `env`, and the labels of the terms that are `unstable`.
seal_recipe <- function(learned, env) {
  recipe <- learned$recipe
  calls <- which(is_computed(recipe))
  root <- new.env(parent = baseenv())
  recipe$objects <- capture_objects(recipe$replay[calls], env, root, names(recipe$anchors))
  is_stable <- function(j) {
    variables <- learned$variables[recipe$reads[[j]]]
    length(variables) > 0 && replays(recipe, j, variables, learned$values[[j]], root)
  }
  stable <- vapply(calls, is_stable, NA)
  list(recipe = recipe, unstable = names(recipe$replay)[calls[!stable]])
}

# The recipe of `seal_recipe()`, or an error if any term is unstable.
stable_recipe <- function(learned, env) {
  sealed <- seal_recipe(learned, env)
  if (length(sealed$unstable) > 0) {
    abort_unstable(sealed$unstable)
  }
  sealed$recipe
}

# Whether term `j` has its `value` at each row, whatever the other rows, their order and the units
# of time.
replays <- function(recipe, j, variables, value, root) {
  recipe[c("replay", "reads")] <- list(recipe$replay[j], recipe$reads[j])
  as_new <- function(rows) {
    again <- try_quietly(replay_values(recipe, 1, take_rows(variables, rows), length(rows), root))
    !is.null(again) && same_values(again[[1]], take_rows(value, rows))
  }
  # Without the anchors a function may fail, which misleads nobody.
  env <- list2env(recipe$objects, parent = root)
  first <- function(data) try_quietly(take_rows(eval(recipe$replay[[1]], data, env), 1))
  agree <- function(a, b) is.null(a) || is.null(b) || same_values(a, b)
  alone <- function(row) agree(first(take_rows(variables, c(row, row))), take_rows(value, row))
  probes <- probe_rows(c(variables, list(value)), nrow(variables))
  with_gap <- function(name) {
    data <- take_rows(variables, c(probes[[1]], probes))
    data[[name]] <- take_rows(variables[[name]], c(NA, probes))
    agree(first(take_rows(data, c(1, 1))), first(data))
  }
  homes <- lapply(Filter(is.function, recipe$objects), environment)
  homes <- c(root, Filter(function(home) !is.null(home) && !isNamespace(home), homes))
  as_new(rev(seq_len(nrow(variables)))) &&
    all(vapply(probes, alone, NA), vapply(names(variables), with_gap, NA)) &&
    all(vapply(c("secs", "mins"), function(unit) with_time_unit(unit, homes, as_new(probes)), NA))
}

# The rows where dependence on others shows: the ends, and each column's extremes and first gap.
probe_rows <- function(columns, rows) {
  found <- lapply(Filter(is.atomic, columns), function(values) {
    values <- if (is.character(values)) match(values, values) else as.vector(unclass(values))
    c(which.min(Re(values + 0)), which.max(Re(values + 0)), which.max(is.na(values)))
  })
  unique(c(1, 2, rows %/% 2, rows - 1, rows, unlist(found, use.names = FALSE)) - 1) %% rows + 1
}

# Evaluates `result` as if R picked `unit` for every difference of times in the code below `homes`.
with_time_unit <- function(unit, homes, result) {
  masks <- list()
  masks$difftime <- function(time1, time2, tz, units = unit) {
    difftime(time1, time2, tz, if (units == "auto") unit else units)
  }
  masks$`-` <- function(a, b) {
    value <- if (missing(b)) -a else a - b
    if (inherits(a, "POSIXt") && inherits(value, "difftime")) `units<-`(value, unit) else value
  }
  for (home in homes) {
    rlang::local_bindings(!!!masks[!names(masks) %in% names(home)], .env = home)
  }
  result
}
