# Rebuilds a formula's predictors and offset from new rows.

replay_recipe <- function(recipe, newdata, name, with_offset = TRUE) {
  is_predictor <- seq_along(recipe$replay) <= length(recipe$terms)
  terms <- recipe$replay[is_predictor | with_offset]
  check_replayable(recipe, names(terms))
  newdata <- as_variables(newdata, name)
  needs <- intersect(recipe$needs, free_names(terms)$variables)
  check_no_frames(recipe$anchors, setdiff(needs, names(newdata)), name)
  variables <- unclass(newdata)[match_names(names(newdata), needs, name)]
  rows <- if (is.data.frame(newdata)) nrow(newdata) else NROW(variables[[1]])
  if (any(vapply(variables, NROW, 0) != rows)) {
    abort("The columns of {.arg {name}} differ in length.")
  }

  values <- terms
  calls <- vapply(terms, is.call, NA)
  values[!calls] <- variables[vapply(terms[!calls], as.character, "")]
  if (any(calls)) {
    check_transformed(terms[calls], variables, recipe$anchors)
    read <- variables[intersect(needs, names(recipe$anchors))]
    env <- recipe_environment(recipe)
    values[calls] <- replay_calls(terms[calls], recipe$anchors, read, rows, env)
  }
  predictors <- seq_along(recipe$terms)
  list(
    x = flatten_columns(values[predictors], rows),
    offset = sum_offset_terms(values[-predictors])
  )
}

check_replayable <- function(recipe, labels) {
  unstable <- intersect(recipe$unstable, labels)
  if (length(unstable) > 0) {
    abort(
      "{.code {unstable}} in the formula cannot be computed from one new row at a time.",
      i = "{cli::qty(length(unstable))}Make {?it a column/them columns} of the data, and fit again."
    )
  }
}

# A term such as `d$x` reads the training data, whatever the new rows hold.
check_no_frames <- function(anchors, absent, name) {
  frames <- intersect(absent, names(Filter(is.data.frame, anchors)))
  if (length(frames) > 0) {
    abort(
      "The formula takes its columns from {.var {frames}}, so it cannot read {.arg {name}}.",
      i = "Fit again with bare names, as in {.code bart(y ~ x, data = {frames[[1]]})}."
    )
  }
}

# A function would accept the wrong type without a word: `x > 3` compares text alphabetically.
# factor(x) goes by labels, so there any type will do.
check_transformed <- function(calls, variables, anchors) {
  by_label <- vapply(
    calls,
    function(call) operator(call) %in% c("factor", "as.factor") && is.name(call[[2]]),
    NA
  )
  for (name in intersect(free_names(calls[!by_label])$variables, names(anchors))) {
    anchor <- anchors[[name]]
    column <- variables[[name]]
    if (NCOL(column) != NCOL(anchor) || any(colnames(column) != colnames(anchor))) {
      abort("{.var {name}} must have the same columns as in the training data, in their order.")
    }
    if (is.atomic(anchor) && !is.complex(anchor)) {
      values <- function(x) if (is.matrix(x)) as.vector(x) else x
      check_type(values(column), column_type(values(anchor), name), name)
    }
  }
}

# Two training rows, complete if possible, that go ahead of new rows through the formula's
# functions. They pass on their levels, units and time zones, and spare poly() and ns() the inputs
# that those fail on: one row, none, or only missing values.
choose_anchors <- function(variables) {
  vectors <- Filter(function(value) is.atomic(value) && is.null(dim(value)), unclass(variables))
  missing <- Reduce(`+`, lapply(vectors, is.na), integer(nrow(variables)))
  take_rows(variables, utils::head(order(missing), 2))
}

replay_calls <- function(calls, anchors, variables, rows, env) {
  joined <- Map(append_rows, unclass(anchors)[names(variables)], variables)
  values <- check_term_rows(evaluate_terms(calls, joined, env), nrow(anchors) + rows)
  lapply(values, take_rows, nrow(anchors) + seq_len(rows))
}

append_rows <- function(anchor, column) {
  if (length(dim(anchor)) == 2) {
    return(rbind(anchor, column, deparse.level = 0))
  }
  if (is.factor(column) || is.factor(anchor)) {
    column <- as.character(column)
  }
  if (is.factor(anchor)) {
    levels(anchor) <- union(levels(anchor), column[!is.na(column)])
  }
  replace(anchor, length(anchor) + seq_along(column), column)
}
