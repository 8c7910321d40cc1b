# Reads the terms on the right of a formula.
#
# Trees need only the list of variables, so the formula is read here: terms() builds a matrix of
# variables by terms, which takes minutes with thousands of columns.

# The `predictors` and `offsets` on the right of a formula, as lists of expressions. An interaction
# stands for its variables, since trees find interactions themselves. Any of the `known` names can
# follow a minus.
read_terms <- function(rhs, dot, known = dot) {
  terms <- expand_terms(rhs, dot, known)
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

expand_terms <- function(expression, dot, known) {
  # A long sum nests to the left, too deeply for recursion.
  operations <- list()
  while (operator(expression) %in% c("+", "-") && length(expression) == 3) {
    operations[[length(operations) + 1]] <- list(operator(expression), expression[[3]])
    expression <- expression[[2]]
  }
  parts <- list(expand_operand(expression, dot, known))
  for (operation in rev(operations)) {
    if (operation[[1]] == "+") {
      parts[[length(parts) + 1]] <- expand_terms(operation[[2]], dot, known)
    } else if (operator(operation[[2]]) != ":") {
      removed <- expand_terms(operation[[2]], dot, known)
      parts <- list(remove_terms(do.call(c, parts), removed, known))
    }
  }
  do.call(c, parts)
}

expand_operand <- function(expression, dot, known) {
  operand <- function(position) expand_terms(expression[[position]], dot, known)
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
    "_^" = operand(2),
    "_*" = ,
    "_:" = ,
    "_/" = ,
    "_%in%" = c(operand(2), operand(3)),
    "_|" = abort(
      "The formula has the group term {.code {term_label(expression)}}, which is not supported.",
      i = "Add the group as an ordinary predictor."
    ),
    stats::setNames(list(expression), term_label(expression))
  )
}

# A misspelt name after a minus would silently leave the real column in the model.
remove_terms <- function(terms, removed, known) {
  unknown <- setdiff(names(Filter(is.name, removed)), c(names(terms), known))
  if (length(unknown) > 0) {
    abort("The formula removes {.var {unknown}}, which {?is not a predictor/are not predictors}.")
  }
  terms[!names(terms) %in% names(removed)]
}

term_label <- function(term) {
  if (is.name(term)) as.character(term) else deparse1(term)
}

# What stats::terms() gives for a formula of plain terms, with the `predvars` of a model frame.
recipe_terms <- function(recipe) {
  count <- length(recipe$terms)
  variables <- unname(c(recipe$response, recipe$terms, offset_calls(recipe$offsets)))
  labels <- vapply(variables, deparse1, "", backtick = TRUE)
  factors <- matrix(0L, length(labels), count, dimnames = list(labels, labels[1 + seq_len(count)]))
  factors[cbind(1 + seq_len(count), seq_len(count))] <- 1L
  replay <- unname(recipe$replay)
  replay[-seq_len(count)] <- offset_calls(replay[-seq_len(count)])
  structure(
    recipe_formula(recipe),
    variables = as.call(c(quote(list), variables)),
    offset = if (length(recipe$offsets) > 0) 1L + count + seq_along(recipe$offsets),
    factors = factors,
    term.labels = colnames(factors),
    order = rep(1L, count),
    intercept = 1L,
    response = 1L,
    predvars = as.call(c(quote(list), recipe$response, replay)),
    class = c("terms", "formula")
  )
}

# As update.formula(): a dot in `new` stands for that side of the fit's formula.
updated_formula <- function(recipe, new) {
  fill <- function(side, old) do.call(substitute, list(side, list(. = old)))
  old <- call("(", sum_of_terms(recipe$terms, recipe$offsets))
  terms <- read_terms(fill(new[[length(new)]], old), character())
  response <- if (length(new) == 3) fill(new[[2]], recipe$response) else recipe$response
  call("~", response, sum_of_terms(terms$predictors, terms$offsets))
}
