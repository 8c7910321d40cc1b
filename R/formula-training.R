# Reads a formula into predictors, response, weights and offset.

# `arguments` are those of `row_arguments()`. The dot leaves out the columns named in `reserved`.
formula_training <- function(formula, data, arguments, na.action, reserved = NULL, linear = FALSE) {
  if (length(formula) != 3) {
    abort("The formula needs a response, as in {.code y ~ x}.")
  }
  labels <- row_labels(data)
  data <- as_variables(data, "data")
  env <- environment(formula) %||% globalenv()
  response <- read_formula_response(formula, data, env)
  y <- response$value
  dot <- setdiff(names(data), c(response$columns, reserved))
  terms <- read_terms(formula[[3]], dot, names(data), linear)
  rows <- NROW(y)
  given <- lapply(arguments, evaluate_argument, data)
  kept <- select_rows(y, given$subset, na.action, labels)
  learned <- learn_recipe(terms, data, env, rows, kept$rows)
  check_predictors(learned$recipe, response)
  recipe <- stable_recipe(learned, env)

  keep <- function(x) if (identical(kept$rows, seq_len(rows))) x else take_rows(x, kept$rows)
  is_predictor <- seq_along(learned$values) <= length(recipe$terms)
  predictors <- flatten_columns(learned$values[is_predictor], rows)
  recipe[c("response", "origin")] <- list(formula[[2]], attr(predictors, "origin"))
  recipe[c("predictors", "extra_offset")] <- list(keep(predictors), !is.null(given$offset))
  recipe$reader <- response$reader
  if (is_scaled(formula)) {
    recipe$scaling <- list(
      center = attr(y, "scaled:center") %||% 0,
      scale = attr(y, "scaled:scale") %||% 1
    )
  }
  recipe$weights <- argument_recipe(arguments$weights, data, rows, kept$rows)
  # Their values are checked later, once the rows that are left out have gone.
  units <- c(y = column_unit(y), weights = column_unit(given$weights))
  weights <- check_length(given$weights, rows, name = "weights")
  extra <- check_length(given$offset, rows, TRUE, "offset", units[["y"]])
  offset <- sum_offsets(sum_offset_terms(learned$values[!is_predictor], units[["y"]]), extra)
  name <- term_label(formula[[2]])
  training <- new_training(
    recipe$predictors,
    keep(y),
    keep(weights),
    keep(offset),
    name,
    "data",
    numbers = kept$rows
  )
  training[c("recipe", "variables", "units")] <- list(recipe, keep(learned$variables), units)
  training[c("na.action", "row.names")] <- list(kept$na.action, kept$labels)
  training$offset_code <- if (!is.null(given$offset)) rlang::quo_squash(arguments$offset)
  training$source <- list(rows = kept$rows, count = rows, response = response$columns)
  add_group_terms(training, terms$groups, list(data = data, env = env, response = response))
}

check_predictors <- function(recipe, response) {
  if (length(recipe$terms) == 0) {
    abort("The formula has no predictors.")
  }
  itself <- c(response$label, if (length(response$columns) == 1) response$columns)
  if (any(itself %in% names(recipe$terms))) {
    abort("The response {.code {response$label}} is also among the predictors.")
  }
}

# A recipe for an argument such as `weights`, or NULL if it is not computed row by row.
argument_recipe <- function(argument, data, rows, kept) {
  if (!is.null(argument)) {
    code <- rlang::quo_squash(argument)
    env <- rlang::quo_get_env(argument)
    terms <- list(predictors = list(argument = code))
    sealed <- if (any(all.vars(code) %in% names(data))) {
      try_quietly(seal_recipe(learn_recipe(terms, data, env, rows, kept), env))
    }
    if (length(sealed$unstable) == 0) sealed$recipe
  }
}

is_scaled <- function(formula) is.call(formula[[2]]) && identical(formula[[2]][[1]], quote(scale))
