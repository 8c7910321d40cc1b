# What a formula fit keeps in order to rebuild its predictors from new rows, without the workspace.

# Besides the recipe's own parts, returns the `variables` that the formula reads, the `predictors`
# that it makes of them, and its `offset`.
learn_recipe <- function(terms, response, data, env, rows) {
  expressions <- c(terms$predictors, terms$offsets)
  variables <- gather_variables(free_names(expressions)$variables, data, env, rows)
  scope <- term_scope(variables, env)
  values <- check_term_rows(evaluate_in(expressions, scope), rows)
  calls <- vapply(expressions, is.call, NA)
  replay <- expressions
  replay[calls] <- Map(freeze_constants, replay[calls], values[calls], list(scope), rows)

  helpers <- free_names(replay[calls])
  transformed <- intersect(helpers$variables, names(variables))
  helpers$variables <- setdiff(helpers$variables, transformed)
  is_predictor <- seq_along(expressions) <= length(terms$predictors)
  predictors <- flatten_columns(values[is_predictor], rows)
  recipe <- list(
    response = response,
    terms = terms$predictors,
    offsets = terms$offsets,
    replay = replay,
    needs = names(variables),
    anchors = choose_anchors(new_frame(unclass(variables)[transformed], rows)),
    objects = capture_objects(helpers, env),
    origin = attr(predictors, "origin")
  )
  recipe$unstable <- unstable_terms(recipe, variables, values[calls])
  offset <- sum_offset_terms(values[!is_predictor])
  c(recipe, list(variables = variables, predictors = predictors, offset = offset))
}

# The variables with a value for each row, from `data` where it has them and otherwise from `env`.
gather_variables <- function(used, data, env, rows) {
  in_data <- intersect(used, names(data))
  match_names(names(data), in_data, "data")
  outside <- mget(setdiff(used, in_data), env, ifnotfound = list(NULL), inherits = TRUE)
  by_row <- vapply(outside, function(value) !is.function(value) && NROW(value) == rows, NA)
  new_frame(c(unclass(data)[in_data], outside[by_row]), rows)
}

check_term_rows <- function(values, rows) {
  found <- vapply(values, function(value) if (is.function(value)) NA else NROW(value), 0)
  wrong <- match(FALSE, found %in% rows)
  if (!is.na(wrong)) {
    abort(paste(
      "{.code {names(values)[[wrong]]}} in the formula needs a value for each of the {rows} rows,",
      if (is.na(found[[wrong]])) "but it is a function." else "but it has {found[[wrong]]}."
    ))
  }
  values
}

sum_offset_terms <- function(values) {
  for (label in names(values)) {
    check_numeric(values[[label]], label)
  }
  Reduce(`+`, lapply(values, as_double))
}

# Writes into `call` what it learned from all the rows: the knots of ns(), or the mean in
# `x - mean(x)`. `value` is its result in `scope`.
freeze_constants <- function(call, value, scope, rows) {
  if (operator(call) %in% c("function", "~", "quote", "with", "local", "{", "::", "$")) {
    return(call)
  }
  for (position in setdiff(which(vapply(call, is.call, NA)), 1)) {
    part <- call[[position]]
    if (!any(all.vars(part) %in% names(scope))) {
      next
    }
    result <- try_quietly(eval(part, scope))
    if (NROW(result) == rows) {
      call[[position]] <- freeze_constants(part, result, scope, rows)
    } else if (!is.null(result) && is.atomic(result)) {
      call[[position]] <- result
    }
  }
  try_quietly(stats::makepredictcall(value, call)) %||% call
}

# NULL on an error.
try_quietly <- function(result) {
  tryCatch(suppressWarnings(result), error = function(error) NULL)
}

# Base R comes before the workspace, so that a later `log` or `pi` there changes nothing.
recipe_environment <- function(recipe) {
  list2env(recipe$objects, parent = .BaseNamespaceEnv)
}

# The terms, such as `rank(x)`, whose value in a row depends on the other rows. Rebuilt from new
# rows, they would silently mean something else.
unstable_terms <- function(recipe, variables, values) {
  env <- recipe_environment(recipe)
  plain <- function(value) as.vector(if (is.factor(value)) value else unclass(value))
  is_unstable <- function(label) {
    term <- recipe$replay[label]
    read <- unclass(variables)[intersect(all.vars(term[[1]]), names(recipe$anchors))]
    differs <- function(rows) {
      again <- try_quietly(plain(
        replay_calls(term, recipe$anchors, lapply(read, take_rows, rows), length(rows), env)[[1]]
      ))
      before <- plain(take_rows(values[[label]], rows))
      !is.null(again) && !identical(again, before) && !isTRUE(all.equal(again, before))
    }
    length(read) == 0 || !is.null(Find(differs, trial_rows(read, nrow(variables))))
  }
  Filter(is_unstable, names(values))
}

# Each half of the rows, backwards, and then some rows alone: those with a variable's first few
# values.
trial_rows <- function(variables, rows) {
  firsts <- lapply(Filter(is.atomic, variables), function(values) {
    utils::head(which(!duplicated(values[seq_len(min(rows, 1000))])), 5)
  })
  half <- rows %/% 2
  c(list(rev(seq_len(half)), seq(rows, half + 1)), as.list(unique(unlist(firsts))))
}

# The formula with its dot spelt out.
recipe_formula <- function(recipe) {
  stats::as.formula(
    call("~", recipe$response, sum_of_terms(recipe$terms, recipe$offsets)),
    recipe_environment(recipe)
  )
}

sum_of_terms <- function(predictors, offsets) {
  Reduce(function(sum, term) call("+", sum, term), c(predictors, offset_calls(offsets))) %||% 1
}

offset_calls <- function(offsets) {
  lapply(offsets, function(offset) call("offset", offset))
}
