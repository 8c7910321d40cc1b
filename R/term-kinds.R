# The terms of a model. A kind of term is a list of up to three functions:
#
# * `learn(model, training)` gives what the fit keeps of it, as `fit$term.state[[name]]`.
# * `columns(model, variables, rows)` gives its named columns of `z`, the matrix of all that the core
#   reads of a row besides its predictors. `variables` are the rows as the user holds them.
# * `describe(model, data)` gives a list of the core's terms, which may be empty.

# Every kind of term. Each predictor's first term must be its forest.
term_kinds <- function() {
  list(
    forest = list(describe = describe_forests),

    variance = list(describe = describe_variance)
  )
}

# Calls the function `part` of each kind that has it, and keeps the results that are not NULL.
ask_terms <- function(part, ...) {
  kinds <- Filter(function(kind) !is.null(kind[[part]]), term_kinds())
  Filter(Negate(is.null), lapply(kinds, function(kind) kind[[part]](...)))
}

term_columns <- function(model, variables, rows) {
  do.call(cbind, unname(ask_terms("columns", model, variables, rows)))
}

# The core's terms, in the order of their predictors.
describe_terms <- function(model, data) {
  terms <- do.call(c, unname(ask_terms("describe", model, data)))
  terms[order(vapply(terms, function(term) term[["predictor"]] %||% 1, 0))]
}

describe_forests <- function(model, data) {
  forest <- describe_forest(model$settings, model$encoding)
  labels <- family_of(model)$forests(model)
  if (is.null(labels)) {
    return(list(forest))
  }
  lapply(seq_along(labels), function(j) c(forest, list(predictor = j, label = labels[[j]])))
}

describe_forest <- function(settings, encoding) {
  list(
    name = "hard",
    ntree = settings$ntree,
    base = settings$base,
    power = settings$power,
    k = if (!is.na(settings$k)) settings$k,
    variables = if (settings$sparse) encoding$variable
  )
}
