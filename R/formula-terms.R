# Reads the terms on the right of a formula, by the algebra of stats::terms(). That function builds
# a matrix of variables by terms, which takes minutes with thousands of columns.

# The `predictors`, `offsets` and `groups` of `rhs`, as named lists of expressions. Trees find
# interactions themselves; a `linear` model that has some also gets `products`, the predictors in
# each term.
read_terms <- function(rhs, dot, known = dot, linear = FALSE) {
  terms <- expand_terms(rhs, list(dot = dot, known = known, linear = linear))
  groups <- find_group_terms(terms, linear)
  if (any(grouping_variables(groups) %in% dot)) {
    return(read_terms(rhs, setdiff(dot, grouping_variables(groups)), known, linear))
  }
  variables <- distinct(unlist(unname(terms[!names(terms) %in% names(groups)]), recursive = FALSE))
  is_offset <- vapply(variables, is_offset_term, NA)
  products <- if (linear && any(lengths(terms) > 1)) {
    labels <- unname(lapply(terms, names))[order(lengths(terms))]
    Filter(function(term) !any(is_offset[term]), labels)
  }
  offsets <- lapply(variables[is_offset], `[[`, 2)
  list(predictors = variables[!is_offset], offsets = offsets, groups = groups, products = products)
}

is_offset_term <- function(term) {
  is.call(term) && term_label(term[[1]]) %in% c("offset", "stats::offset")
}

distinct <- function(x) x[!duplicated(names(x))]

operator <- function(expression) {
  if (is.call(expression) && is.name(expression[[1]])) as.character(expression[[1]]) else ""
}

# Whether the parts of a call cannot be evaluated on their own.
is_opaque <- function(code) operator(code) %in% c("function", "~", "quote", "with", "local", "{")

term_label <- function(term) {
  if (is.name(term)) as.character(term) else deparse1(term)
}

# A list of terms, each a named list of its variables.
expand_terms <- function(expression, context) {
  # A long sum nests to the left, too deeply for recursion.
  operations <- list()
  while (operator(expression) %in% c("+", "-") && length(expression) == 3) {
    operations[[length(operations) + 1]] <- list(operator(expression), expression[[3]])
    expression <- expression[[2]]
  }
  parts <- list(expand_operand(expression, context))
  for (operation in rev(operations)) {
    terms <- expand_terms(operation[[2]], context)
    if (operation[[1]] == "+") {
      parts[[length(parts) + 1]] <- terms
    } else {
      parts <- list(remove_terms(do.call(c, parts), terms, context))
    }
  }
  distinct(do.call(c, parts))
}

expand_operand <- function(expression, context) {
  label <- term_label(expression)
  if (!is.language(expression) && !label %in% c("0", "1", "0L", "1L", "NULL")) {
    abort("{.code {label}} in the formula is not a term.", i = "Write names without quotes.")
  }
  if (!is.language(expression) || operator(expression) == "-") {
    return(list())
  }
  if (identical(expression, quote(.))) {
    return(dot_terms(context$dot))
  }
  check_bar(expression)
  side <- function(position) expand_terms(expression[[position]], context)
  joined <- function(terms) list(distinct(unlist(unname(terms), recursive = FALSE)))
  switch(
    if (is_group_term(expression)) "group" else operator(expression),
    "+" = ,
    "(" = side(2),
    ":" = cross_terms(side(2), side(3), context),
    "*" = c(side(2), side(3), cross_terms(side(2), side(3), context)),
    "/" = c(side(2), cross_terms(joined(side(2)), side(3), context)),
    "%in%" = cross_terms(side(2), joined(side(3)), context),
    "^" = {
      terms <- side(2)
      power <- min(check_count(expression[[3]], name = label), length(terms), 20)
      Reduce(function(a, b) distinct(c(a, cross_terms(b, a, context))), rep(list(terms), power))
    },
    stats::setNames(list(stats::setNames(list(expression), label)), label)
  )
}

dot_terms <- function(dot) {
  if (length(dot) == 0 || !all(nzchar(dot))) {
    abort("A {.code .} in the formula needs {.arg data} with a named column for each predictor.")
  }
  # A locale may be unable to spell a name as a symbol, so a bare variable is read by its label.
  symbols <- stats::setNames(suppressWarnings(lapply(dot, as.name)), dot)
  stats::setNames(lapply(seq_along(dot), function(j) symbols[j]), dot)
}

cross_terms <- function(a, b, context) {
  count <- as.double(length(a)) * length(b)
  terms <- if (!context$linear && count > 2000) {
    # To trees, many products are as good as the one that holds all their variables.
    list(distinct(unlist(unname(c(a, b)), recursive = FALSE)))
  } else {
    check_count(count, 0, limits$columns, "the number of interactions")
    Map(function(a, b) distinct(c(a, b)), rep(a, each = length(b)), rep(b, length(a)))
  }
  key <- function(term) paste(sort(names(term), method = "radix"), collapse = "\r")
  stats::setNames(terms, vapply(terms, key, ""))
}

# A misspelt name after a minus would silently leave the real column in the model.
remove_terms <- function(terms, removed, context) {
  single <- names(removed)[lengths(removed) == 1]
  held <- function(terms) unlist(lapply(terms, names), use.names = FALSE)
  unknown <- setdiff(single, c(held(terms), context$known))
  if (length(unknown) > 0) {
    abort("The formula removes {.var {unknown}}, which {?is not a predictor/are not predictors}.")
  }
  terms <- terms[!names(terms) %in% names(removed)]
  still <- intersect(single, held(terms))
  if (!context$linear && length(still) > 0) {
    inform("The formula removes {.var {still}}, which the trees still get from an interaction.")
  }
  terms
}
