# The rules for offsets. A fit's offset is the sum of its formula's `offset()` terms and its
# `offset` argument. For other rows, the argument stands for the fit's own if it had one, and
# otherwise for its `offset()` terms.

# Offsets are in the units of the response.
response_unit <- function(object) object[["units"]][["y"]]

has_offset_argument <- function(object) {
  object$recipe$extra_offset %||% !is.null(object$offset)
}

# Whether the `offset()` terms are read from new rows that come with this `offset` argument.
reads_offset_terms <- function(object, offset) {
  is.null(offset) || isTRUE(object$recipe$extra_offset)
}

# The training rows' offsets, or those `given` in their place.
training_offset <- function(object, given) {
  given <- without_omitted(given, object)
  check_by_row(given, NROW(object$y), TRUE, "offset", response_unit(object)) %||% object$offset
}

# The offsets of new rows, from the argument and from their `own_offset` terms.
new_offset <- function(object, offset, own_offset, rows, name, empty) {
  if (is.null(offset) && is.null(object$offset)) {
    return(NULL)
  }
  check <- function(values, name) {
    values <- check_length(values, rows, recycle = TRUE, name, response_unit(object))
    check_by_row(if (!is.null(values)) replace(values, empty, 0), rows, name = name)
  }
  argument <- switch(name, x.test = "offset.test", background = "offset.background", "offset")
  offset <- check(offset, argument)
  if (!is.null(offset) && !family_of(object)$takes_offset) {
    abort("A model of family {.val {object$family}} has no {.arg {argument}}.")
  }
  terms_suffice <- !is.null(own_offset) && !object$recipe$extra_offset
  if (is.null(offset) && !terms_suffice) {
    abort(
      "The model has an offset, so {.arg {name}} needs one too.",
      i = "Give {.arg {argument}} one value for each row, or 0 for none."
    )
  }
  sum_offsets(check(own_offset, "offset()"), offset)
}

# What `offset()` terms add to `newdata` when the argument `offset` is 0.
formula_offset <- function(object, newdata) {
  if (length(object$recipe$offsets) > 0) prepare_rows(object, newdata, offset = 0)$offset else 0
}

sum_offset_terms <- function(values, unit) {
  numbers <- function(value, label) check_length(value, NROW(value), name = label, unit = unit)
  Reduce(`+`, Map(numbers, values, names(values)))
}

# Either can be NULL.
sum_offsets <- function(first, second) {
  if (is.null(first)) second else first + (second %||% 0)
}

# The offsets of `rows` under one setting, which moves those `offset()` terms that read it.
held_offset <- function(fit, rows, setting) {
  recipe <- fit$recipe
  moved <- Filter(
    function(j) any(recipe$reads[[length(recipe$terms) + j]] %in% names(setting)),
    seq_along(recipe$offsets)
  )
  if (rows$given || length(moved) == 0) {
    return(rows$offset)
  }
  total <- function(variables) {
    sum_offset_terms(
      replay_terms(recipe, length(recipe$terms) + moved, variables),
      response_unit(fit)
    )
  }
  offset <- rows$offset - total(rows$variables) + total(held_variables(rows, setting))
  check_by_row(offset, nrow(rows$x), name = "offset()")
}
