# Reads a formula into predictors, response and offset.

# Those of the calling method's `subset`, `weights` and `offset` that were given, unevaluated.
row_arguments <- function(frame = parent.frame()) {
  names <- intersect(c("subset", "weights", "offset"), names(frame))
  given <- Filter(function(name) !eval(call("missing", as.name(name)), frame), names)
  sapply(
    given,
    function(name) eval(as.call(list(rlang::enquo, as.name(name))), frame),
    simplify = FALSE
  )
}

formula_training <- function(formula, data, arguments, na.action) {
  if (length(formula) != 3) {
    abort("The formula needs a response, as in {.code y ~ x}.")
  }
  data <- as_variables(data, "data")
  env <- environment(formula) %||% globalenv()
  y <- evaluate_response(formula[[2]], data, env)
  terms <- read_terms(formula[[3]], dot_columns(data, formula[[2]], y), names(data))
  check_predictors(terms$predictors, formula[[2]])
  recipe <- learn_recipe(terms, formula[[2]], data, env, NROW(y))
  argument <- function(name) {
    if (name %in% names(arguments)) rlang::eval_tidy(arguments[[name]], named_columns(data))
  }
  # Their values are checked later, once the rows that are left out have gone.
  weights <- check_length(argument("weights"), NROW(y), name = "weights")
  extra <- check_length(argument("offset"), NROW(y), recycle = TRUE, name = "offset")
  offset <- sum_offsets(recipe[["offset"]], extra)

  kept <- select_rows(y, argument("subset"), na.action, rownames(data))
  keep <- function(x) if (identical(kept$rows, seq_len(NROW(y)))) x else take_rows(x, kept$rows)
  variables <- keep(recipe$variables)
  recipe[c("variables", "offset")] <- NULL
  recipe$predictors <- keep(recipe$predictors)
  recipe$extra_offset <- !is.null(extra)
  training <- new_training(
    recipe$predictors,
    keep(y),
    keep(weights),
    keep(offset),
    term_label(formula[[2]]),
    "data"
  )
  training[c("recipe", "variables", "na.action")] <- list(recipe, variables, kept$na.action)
  training$source <- list(rows = kept$rows, count = NROW(y))
  training
}

evaluate_response <- function(response, data, env) {
  match_names(names(data), intersect(all.vars(response), names(data)), "data")
  y <- evaluate_terms(list(response), data, env)[[1]]
  if (is.null(y) || is.function(y)) {
    abort("The response {.code {term_label(response)}} is not in the data.")
  }
  y
}

# The columns that a dot stands for. A response such as `d[, 1]` names no column, but may be one.
dot_columns <- function(data, response, y) {
  used <- names(data) %in% all.vars(response)
  if (!any(used) && is.call(response)) {
    used <- vapply(data, identical, NA, if (is.data.frame(y)) y[[1]] else y)
  }
  names(data)[!used]
}

check_predictors <- function(predictors, response) {
  if (length(predictors) == 0) {
    abort("The formula has no predictors.")
  }
  if (term_label(response) %in% names(predictors)) {
    abort("The response {.code {term_label(response)}} is also among the predictors.")
  }
}

as_variables <- function(data, name) {
  if (is.matrix(data) || inherits(data, "Matrix")) {
    data <- new_frame(matrix_columns(as.matrix(data)), nrow(data))
  }
  if (!is.null(data) && !is.list(data)) {
    abort("{.arg {name}} must be a data frame, not {describe(data)}.")
  }
  data
}

# The first column of each name.
named_columns <- function(data) {
  as.list(unclass(data)[nzchar(names(data)) & !duplicated(names(data))])
}

# Columns come from `data` where it has them, and otherwise from `env`.
term_scope <- function(data, env) {
  list2env(named_columns(data), parent = env)
}

evaluate_terms <- function(terms, data, env) {
  evaluate_in(terms, term_scope(data, env))
}

evaluate_in <- function(terms, scope) {
  evaluate <- function(term, label) {
    withCallingHandlers(eval(term, scope), error = function(error) {
      abort("{.code {label}} in the formula cannot be evaluated: {conditionMessage(error)}")
    })
  }
  Map(evaluate, terms, names(terms) %||% lapply(terms, term_label))
}

# The rows that `subset` chooses and `na.action` keeps. It sees the response alone.
select_rows <- function(y, subset, na.action, row_names) {
  rows <- if (is.null(subset)) seq_len(NROW(y)) else subset_rows(subset, NROW(y), row_names)
  if (!anyNA(y) || NCOL(y) > 1) {
    return(list(rows = rows))
  }
  response <- data.frame(y = ifelse(as.vector(is.na(y))[rows], NA, 0), row = rows)
  kept <- match.fun(na.action %||% getOption("na.action", "na.omit"))(response)
  list(rows = kept$row, na.action = attr(kept, "na.action"))
}

subset_rows <- function(subset, count, row_names) {
  if (is.logical(subset)) {
    if (length(subset) != count) {
      abort("{.arg subset} has {length(subset)} value{?s}, but there are {count} rows.")
    }
    return(unname(which(subset)))
  }
  rows <- if (is.character(subset)) {
    match(subset, row_names)
  } else if (is.numeric(subset) && !anyNA(subset) && (all(subset >= 0) || all(subset <= 0))) {
    seq_len(count)[subset]
  } else {
    abort("{.arg subset} must be logical values, row numbers or row names, not {describe(subset)}.")
  }
  if (anyNA(rows)) {
    abort("{.arg subset} names rows that are not in the data.")
  }
  rows
}
