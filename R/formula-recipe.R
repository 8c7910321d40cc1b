# What a formula fit keeps in order to rebuild its terms from new rows, without the workspace.

# Returns the `recipe`, the `variables` that it reads and the `values` of its terms, predictors
# first. The model is fitted to the rows in `kept`.
learn_recipe <- function(terms, data, env, rows, kept = seq_len(rows)) {
  read <- read_variables(c(terms$predictors, terms$offsets), data, env, rows)
  recipe <- list(terms = terms$predictors, offsets = terms$offsets, products = terms$products)
  recipe[c("replay", "reads", "parts")] <- read[c("code", "reads", "parts")]
  calls <- is_computed(recipe)
  inputs <- read$variables[unique(unlist(read$reads[calls]))]
  scope <- list2env(inputs, parent = env)
  recipe$replay[calls] <- lapply(recipe$replay[calls], learn_predvars, scope)
  values <- term_values(recipe, seq_along(calls), read$variables, scope, rows)
  anchors <- choose_anchors(inputs, values[calls], kept)
  recipe$anchors <- take_rows(new_frame(inputs, rows), anchors)
  recipe$expected <- lapply(values[calls], function(value) comparable(take_rows(value, anchors)))
  list(recipe = recipe, variables = new_frame(read$variables, rows), values = values)
}

# Which terms are more than one variable's name.
is_computed <- function(recipe) {
  vapply(recipe$replay, is.call, NA) | lengths(recipe$reads) == 0
}

# Lets scale(), poly(), ns() and the like write what they learned into their calls.
learn_predvars <- function(call, scope) {
  if (!is.call(call) || is_opaque(call)) {
    return(call)
  }
  for (position in setdiff(which(vapply(call, is.call, NA)), 1)) {
    call[[position]] <- learn_predvars(call[[position]], scope)
  }
  if (term_label(call[[1]]) %in% c("scale", "base::scale")) {
    # makepredictcall() knows it only by its bare name, and with its settings named.
    call <- as.call(c(quote(scale), as.list(match.call(scale, call))[-1]))
    names(call)[[2]] <- ""
  }
  primitive <- nzchar(operator(call)) && is.primitive(get0(operator(call), scope, "function"))
  if (primitive) call else try_quietly(stats::makepredictcall(eval(call, scope), call)) %||% call
}

# NULL on an error.
try_quietly <- function(result) {
  tryCatch(suppressMessages(suppressWarnings(result)), error = function(error) NULL)
}

# A few training rows that go ahead of new rows through the formula's functions: two complete ones,
# and one for each level that a term makes. They pass on their levels, units and time zones, and
# spare poly(), ns() and relevel() the inputs that those fail on.
choose_anchors <- function(inputs, values, kept) {
  vectors <- Filter(function(value) is.atomic(value) && is.null(dim(value)), inputs)
  missing <- Reduce(`+`, lapply(vectors, function(value) is.na(value[kept])), 0 * kept)
  by_level <- lapply(Filter(function(value) nlevels(value) %in% 1:50, values), function(value) {
    rows <- c(kept, seq_along(value))
    rows[!duplicated(value[rows])]
  })
  unique(c(utils::head(kept[order(missing)], 2), unlist(by_level, use.names = FALSE)))
}

# The values of the terms at `positions`. Those that are computed are evaluated in `scope`.
term_values <- function(recipe, positions, variables, scope, rows) {
  values <- recipe$replay[positions]
  calls <- is_computed(recipe)[positions]
  values[!calls] <- variables[unlist(recipe$reads[positions[!calls]], use.names = FALSE)]
  values[calls] <- Map(evaluate_term, values[calls], names(values)[calls], list(scope))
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

evaluate_term <- function(term, label, scope) {
  value <- withCallingHandlers(eval(term, scope), error = function(error) {
    abort("{.code {label}} in the formula cannot be evaluated: {conditionMessage(error)}")
  })
  plain_column(value)
}
