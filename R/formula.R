# Reads a formula into predictors, response and offset, and replays it on new rows.
#
# Trees need only the list of variables, so the formula is read here: terms() builds a matrix of
# variables by terms, which takes minutes with thousands of columns.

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
  terms <- read_terms(formula[[3]], setdiff(names(data), all.vars(formula[[2]])))
  if (length(terms$predictors) == 0) {
    abort("The formula has no predictors.")
  }
  y <- evaluate_terms(list(formula[[2]]), data, env)[[1]]
  recipe <- learn_recipe(terms, formula[[2]], data, env, NROW(y))
  argument <- function(name) {
    if (name %in% names(arguments)) rlang::eval_tidy(arguments[[name]], data)
  }
  weights <- argument("weights")
  extra <- check_by_row(argument("offset"), NROW(y), recycle = TRUE, name = "offset")
  offset <- Reduce(
    `+`,
    c(evaluate_terms(terms$offsets, data, env), if (!is.null(extra)) list(extra))
  )
  if (!is.null(weights) && NROW(weights) != NROW(y)) {
    check_weights(weights, NROW(y))
  }

  kept <- select_rows(y, argument("subset"), na.action, rownames(data))
  keep <- function(x) if (identical(kept$rows, seq_len(NROW(y)))) x else take_rows(x, kept$rows)
  variables <- keep(recipe$variables)
  recipe$variables <- NULL
  recipe$predictors <- keep(recipe$predictors)
  recipe$extra_offset <- !is.null(extra)
  training <- new_training(
    recipe$predictors,
    keep(y),
    keep(weights),
    keep(offset),
    term_label(formula[[2]])
  )
  training[c("recipe", "variables", "na.action")] <- list(recipe, variables, kept$na.action)
  training$source <- list(rows = kept$rows, count = NROW(y))
  training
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

# The `predictors` and `offsets` on the right of a formula, as lists of expressions. An interaction
# stands for its variables, since trees find interactions themselves.
read_terms <- function(rhs, dot) {
  terms <- expand_terms(rhs, dot)
  terms <- terms[!duplicated(names(terms))]
  is_offset <- vapply(
    terms,
    function(term) is.call(term) && term_label(term[[1]]) %in% c("offset", "stats::offset"),
    NA
  )
  list(predictors = terms[!is_offset], offsets = lapply(terms[is_offset], `[[`, 2))
}

operator <- function(expression) {
  if (is.call(expression) && is.name(expression[[1]])) as.character(expression[[1]]) else ""
}

expand_terms <- function(expression, dot) {
  # A long sum nests to the left, too deeply for recursion.
  operations <- list()
  while (operator(expression) %in% c("+", "-") && length(expression) == 3) {
    operations[[length(operations) + 1]] <- list(operator(expression), expression[[3]])
    expression <- expression[[2]]
  }
  parts <- list(expand_operand(expression, dot))
  for (operation in rev(operations)) {
    if (operation[[1]] == "+") {
      parts[[length(parts) + 1]] <- expand_terms(operation[[2]], dot)
    } else if (operator(operation[[2]]) != ":") {
      parts <- list(remove_terms(do.call(c, parts), expand_terms(operation[[2]], dot), dot))
    }
  }
  do.call(c, parts)
}

expand_operand <- function(expression, dot) {
  if (identical(expression, quote(.))) {
    if (length(dot) == 0 || !all(nzchar(dot))) {
      abort("A {.code .} in the formula needs {.arg data} with a named column for each predictor.")
    }
    return(stats::setNames(lapply(dot, as.name), dot))
  }
  if (!is.language(expression)) {
    return(list())
  }
  switch(
    paste0("_", operator(expression)),
    "_-" = list(),
    "_+" = ,
    "_(" = ,
    "_^" = expand_terms(expression[[2]], dot),
    "_*" = ,
    "_:" = ,
    "_/" = ,
    "_%in%" = c(expand_terms(expression[[2]], dot), expand_terms(expression[[3]], dot)),
    "_|" = abort(
      "The formula has the group term {.code {term_label(expression)}}, which is not supported.",
      i = "Add the group as an ordinary predictor."
    ),
    stats::setNames(list(expression), term_label(expression))
  )
}

# A misspelt name after a minus would silently leave the real column in the model.
remove_terms <- function(terms, removed, dot) {
  unknown <- setdiff(names(Filter(is.name, removed)), c(names(terms), dot))
  if (length(unknown) > 0) {
    abort("The formula removes {.var {unknown}}, which {?is not a predictor/are not predictors}.")
  }
  terms[!names(terms) %in% names(removed)]
}

term_label <- function(term) {
  if (is.name(term)) as.character(term) else deparse1(term)
}

# Columns come from `data` where it has them, and otherwise from `env`.
evaluate_terms <- function(terms, data, env) {
  columns <- unclass(data)[nzchar(names(data))]
  scope <- list2env(as.list(columns), parent = env)
  term <- NULL
  withCallingHandlers(
    lapply(terms, function(each) eval(term <<- each, scope)),
    error = function(error) {
      abort(
        "{.code {term_label(term)}} in the formula cannot be evaluated: {conditionMessage(error)}"
      )
    }
  )
}

# The rows that `subset` chooses and `na.action` keeps. It sees the response alone.
select_rows <- function(y, subset, na.action, row_names) {
  rows <- seq_len(NROW(y))
  if (is.logical(subset) && length(subset) != length(rows)) {
    abort("{.arg subset} has {length(subset)} value{?s}, but there are {length(rows)} rows.")
  }
  if (!is.null(subset)) {
    rows <- if (is.character(subset)) {
      match(subset, row_names)
    } else {
      rows[if (is.logical(subset)) which(subset) else subset]
    }
  }
  if (anyNA(rows)) {
    abort("{.arg subset} names rows that are not in the data.")
  }
  if (!anyNA(y) || NCOL(y) > 1) {
    return(list(rows = rows))
  }
  response <- data.frame(y = ifelse(as.vector(is.na(y))[rows], NA, 0), row = rows)
  kept <- match.fun(na.action %||% getOption("na.action", "na.omit"))(response)
  list(rows = kept$row, na.action = attr(kept, "na.action"))
}
