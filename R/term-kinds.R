# The terms of a model. A kind of term is a list of some of these functions:
#
# * `learn(model, training)` gives what the fit keeps of it, as `fit$term.state[[name]]`.
# * `columns(model, variables, rows)` gives its named columns of `z`, the matrix of all that the
#   core reads of a row besides its predictors. `variables` are the rows as the user holds them.
# * `describe(model, data)` gives a list of the core's terms, which may be empty.
# * `predictors(model, x)` gives a named list of the last predictors, which it makes from the
#   others.
# * `multipliers(model, variables, x)` gives last columns of `z`, which follow any variable that is
#   held at a value.
# * `owners(model)` names the variable that each of its columns of `z` counts for, by column name.
# * `report(fit)` gives lines for print().
#
# A kind that makes `columns`, `predictors` or `multipliers` does so only if it has learned a state.

# Every kind of term. Each predictor's first term must be its forest.
term_kinds <- function() {
  list(
    forest = list(describe = describe_forests, report = report_smooth),
    linear = list(learn = learn_linear, describe = describe_linear_term, report = report_linear),
    variance = list(describe = describe_variance),
    monotone = list(learn = learn_monotone, report = report_monotone),
    causal = causal_kind(),
    # After the terms that they trade with.
    groups = list(
      learn = learn_groups,
      columns = group_columns,
      owners = group_owners,
      describe = describe_groups,
      report = report_groups
    )
  )
}

# Calls the function `part` of each kind that has it, and keeps the results that are not NULL.
ask_terms <- function(part, ...) {
  kinds <- term_kinds()
  results <- list()
  for (name in names(kinds)) {
    ask <- kinds[[name]][[part]]
    results[[name]] <- if (!is.null(ask)) ask(...)
  }
  results
}

term_columns <- function(model, variables, x) {
  if (length(model$term.state) == 0) {
    return(NULL)
  }
  columns <- ask_terms("columns", model, variables, nrow(x))
  do.call(cbind, unname(c(columns, ask_terms("multipliers", model, variables, x))))
}

# The data frame `x` with the predictors that terms make from it, other than those `held`.
add_term_predictors <- function(model, x, held = NULL) {
  if (length(model$term.state) == 0) {
    return(x)
  }
  made <- do.call(c, unname(ask_terms("predictors", model, x)))
  made <- made[!names(made) %in% held]
  if (length(made) == 0) x else new_frame(replace(unclass(x), names(made), made), nrow(x))
}

# The core's terms, in the order of their predictors.
describe_terms <- function(model, data) {
  terms <- do.call(c, unname(ask_terms("describe", model, data)))
  predictors <- vapply(terms, function(term) term[["predictor"]] %||% 1, 0)
  if (is.unsorted(predictors)) terms[order(predictors)] else terms
}

describe_forests <- function(model, data) {
  forest <- describe_forest(model$settings, model$encoding, soft = is_smooth(model))
  forest$monotone <- model$term.state[["monotone"]]
  labels <- family_of(model)$forests(model)
  if (is.null(labels)) {
    return(list(forest))
  }
  lapply(seq_along(labels), function(j) c(forest, list(predictor = j, label = labels[[j]])))
}

describe_forest <- function(settings, encoding, soft = FALSE) {
  list(
    name = if (soft) "soft" else "hard",
    ntree = settings$ntree,
    base = unless_sampled(settings$base),
    power = unless_sampled(settings$power),
    k = unless_sampled(settings$k),
    tickets = encoding[["tickets"]],
    variables = if (settings$sparse) encoding$variable
  )
}

unless_sampled <- function(setting) if (!is.na(setting)) setting

# The setting `name`, which is a flag or names of predictors.
check_flag_or_names <- function(value, name) {
  if (is.character(value) && length(value) > 0 && !anyNA(value)) {
    return(unique(value))
  }
  if (!(is.logical(value) || is.numeric(value)) || !identical(value %in% 0:1, TRUE)) {
    abort("{.arg {name}} must be TRUE, FALSE or names of predictors, not {describe(value)}.")
  }
  as.logical(value)
}

# Whether each predictor is `named` by the setting `name`, or reads only variables that are.
named_predictors <- function(model, named, name) {
  sources <- predictor_sources(model)
  used <- model$encoding$names %in% named | vapply(sources, function(s) all(s %in% named), NA)
  unknown <- setdiff(named, c(model$encoding$names, unlist(sources[used])))
  if (length(unknown) > 0) {
    abort(
      "{.arg {name}} names {.var {unknown}}, which {?is/are} not among the predictors.",
      i = "Those are {.var {model$encoding$names}}."
    )
  }
  used
}
