# What a formula fit keeps in order to rebuild its predictors from new rows, without the workspace.

# Besides the recipe's own parts, returns the `variables` that the formula reads and the
# `predictors` that it makes of them.
learn_recipe <- function(terms, response, data, env, rows) {
  expressions <- c(terms$predictors, terms$offsets)
  used <- unique(unlist(lapply(expressions, all.vars), use.names = FALSE))
  in_data <- intersect(used, names(data))
  match_names(names(data), in_data, "data")
  outside <- mget(setdiff(used, in_data), env, ifnotfound = list(NULL), inherits = TRUE)
  by_row <- vapply(outside, function(value) !is.function(value) && NROW(value) == rows, NA)
  variables <- new_frame(c(unclass(data)[in_data], outside[by_row]), rows)

  values <- evaluate_terms(terms$predictors, variables, env)
  for (label in names(values)[vapply(values, NROW, 0) != rows | vapply(values, is.function, NA)]) {
    abort(
      "{.code {label}} in the formula must have one value for each of the {rows} rows, but it is {describe(values[[label]])}."
    )
  }
  calls <- vapply(terms$predictors, is.call, NA)
  replay <- terms$predictors
  replay[calls] <- Map(stats::makepredictcall, values[calls], replay[calls])
  helpers <- setdiff(unlist(lapply(c(replay[calls], terms$offsets), all.names)), names(variables))
  predictors <- flatten_columns(values, rows)
  recipe <- list(
    response = response,
    terms = terms$predictors,
    replay = replay,
    offsets = terms$offsets,
    needs = names(variables),
    objects = capture_objects(helpers, env),
    origin = attr(predictors, "origin")
  )
  recipe$unstable <- unstable_terms(recipe, variables, values[calls])
  c(recipe, list(variables = variables, predictors = predictors))
}

# Copies of the constants and functions called `names` that base R does not supply. A user's own
# function is cut loose from its workspace in the same way.
capture_objects <- function(names, env, enclosing = character()) {
  objects <- mget(unique(as.character(names)), env, ifnotfound = list(NULL), inherits = TRUE)
  in_base <- mget(names(objects), baseenv(), ifnotfound = list(NULL))
  objects <- objects[!as.logical(Map(identical, objects, in_base))]
  for (name in setdiff(names(objects), enclosing)) {
    value <- objects[[name]]
    if (typeof(value) == "closure" && !isNamespace(environment(value))) {
      free <- codetools::findGlobals(value)
      inner <- capture_objects(setdiff(free, name), environment(value), c(enclosing, name))
      value <- utils::removeSource(value)
      environment(value) <- list2env(inner, parent = globalenv())
      objects[[name]] <- assign(name, value, envir = environment(value))
    }
  }
  objects
}

recipe_environment <- function(recipe) {
  list2env(recipe$objects, parent = globalenv())
}

# The terms, such as `x - mean(x)`, whose value in a row depends on the other rows. Rebuilt from new
# rows, they would silently mean something else.
unstable_terms <- function(recipe, variables, values) {
  rows <- seq_len(min(10, nrow(variables) %/% 2))
  few <- if (length(values) > 0) take_rows(variables, rows)
  plain <- function(value) as.vector(if (is.factor(value)) value else unclass(value))
  differs <- function(label) {
    again <- tryCatch(
      suppressWarnings(eval(recipe$replay[[label]], few, recipe_environment(recipe))),
      error = function(error) NULL
    )
    !is.null(again) && !isTRUE(all.equal(plain(again), plain(take_rows(values[[label]], rows))))
  }
  Filter(differs, names(values))
}

replay_recipe <- function(recipe, newdata, name, with_offset = TRUE) {
  if (length(recipe$unstable) > 0) {
    abort(
      "{.code {recipe$unstable}} in the formula cannot be rebuilt for new rows, since its value in one row depends on the others.",
      i = "Make it a column of the data, and fit again."
    )
  }
  newdata <- as_variables(newdata, name)
  offsets <- if (with_offset) recipe$offsets
  needs <- intersect(
    recipe$needs,
    unlist(lapply(c(recipe$terms, offsets), all.vars), use.names = FALSE)
  )
  variables <- unclass(newdata)[match_names(names(newdata), needs, name)]
  rows <- if (is.data.frame(newdata)) nrow(newdata) else NROW(variables[[1]])
  if (any(vapply(variables, NROW, 0) != rows)) {
    abort("The columns of {.arg {name}} differ in length.")
  }
  env <- recipe_environment(recipe)
  list(
    x = flatten_columns(evaluate_terms(recipe$replay, variables, env), rows),
    offset = Reduce(`+`, evaluate_terms(offsets, variables, env))
  )
}

# The formula with its dot spelt out.
recipe_formula <- function(recipe) {
  terms <- c(recipe$terms, lapply(recipe$offsets, function(offset) call("offset", offset)))
  rhs <- Reduce(function(sum, term) call("+", sum, term), terms)
  stats::as.formula(call("~", recipe$response, rhs), recipe_environment(recipe))
}
