# A fit's observations as other packages expect them: one data frame, with the response in it.

# The training variables under the user's names, followed by the response.
training_frame <- function(object) {
  x <- object$x.train
  columns <- if (is.matrix(x)) matrix_columns(x) else as.list(x)
  names(columns) <- training_names(object)
  columns[[response_name(object)]] <- as_observed(object$y, object)
  new_frame(columns, NROW(object$y))
}

training_names <- function(object) {
  if (is.null(object$recipe)) object$encoding$names else names(object$x.train)
}

response_name <- function(object) {
  if (is.null(object$recipe)) {
    unused_name("y", training_names(object))
  } else {
    term_label(object$recipe$response)
  }
}

# The functions that a response can use and still be read from new rows. Others, such as scale(),
# may have taken something from the training rows that the fit does not hold.
rowwise_functions <- c(
  c("(", "I", "+", "-", "*", "/", "^", "==", "!=", "<", "<=", ">", ">=", "!", "&", "|"),
  c("log", "log2", "log10", "log1p", "exp", "sqrt", "abs", "asinh", "factor", "as.factor", "cbind")
)

is_rowwise <- function(parts) all(free_names(parts)$functions %in% rowwise_functions)

# How to make the response `y` from new rows as `code` made it in `scope`: a `code` that needs no
# workspace, the `units` of its variables and any `status`. NULL if it cannot be done row by row.
response_reader <- function(code, y, scope) {
  arguments <- surv_arguments(code, y, scope)
  parts <- arguments %||% list(code)
  if (!is_rowwise(parts)) {
    return(NULL)
  }
  variables <- as.list(scope, all.names = TRUE)
  if (any(vapply(variables, inherits, NA, "POSIXt"))) {
    parts <- lapply(parts, pin_time_units, scope)
  }
  reader <- list(code = parts[[1]], units = vapply(variables, column_unit, ""))
  if (is.null(arguments)) {
    return(reader)
  }
  status <- intersect(c("event", "time2"), names(parts))[1]
  if (!is.na(status) && censoring_kind(y) %in% c("right", "left")) {
    # Surv() reads a status of 1 as censored only if it sees a 2, and new rows may have none.
    from_one <- max(eval(parts[[status]], scope), na.rm = TRUE) == 2
    reader$status <- list(code = parts[[status]], values = from_one + 0:1)
    if (from_one) {
      parts[[status]] <- call("-", parts[[status]], 1)
    }
  }
  replace(reader, "code", list(as.call(c(quote(survival::Surv), parts))))
}

# `code` with each difference of times held to the units that R picked for it in `scope`.
pin_time_units <- function(code, scope) {
  if (!is.call(code)) {
    return(code)
  }
  if (operator(code) == "-" && inherits(eval(code[[2]], scope), "POSIXt")) {
    unit <- column_unit(eval(code, scope))
    if (nzchar(unit)) {
      return(call("units<-", code, unit))
    }
  }
  as.call(lapply(code, pin_time_units, scope))
}

# The response of a formula in `newdata`, or NULL if it cannot be read there.
read_new_response <- function(object, newdata) {
  reader <- object$recipe[["reader"]]
  code <- response_code(object$recipe)
  if (is.null(code) || (is.null(reader) && !is_rowwise(list(code)))) {
    return(NULL)
  }
  newdata <- as_variables(newdata, "newdata")
  used <- free_names(list(code))$variables
  if (!all(used %in% names(newdata))) {
    return(NULL)
  }
  variables <- convert_columns(unclass(newdata)[used])
  for (name in intersect(used, names(reader$units))) {
    variables[[name]] <- check_unit(variables[[name]], reader$units[[name]], name)
  }
  scope <- list2env(variables, parent = baseenv())
  if (!is.null(reader$status)) {
    check_status(reader$status, scope)
  }
  evaluate_term(code, response_name(object), scope)
}

# In another coding, Surv() would take events for censored times, or the reverse.
check_status <- function(status, scope) {
  label <- term_label(status$code)
  values <- evaluate_term(status$code, label, scope)
  wrong <- !is.na(values) & (!values %in% status$values | is.logical(values) & 2 %in% status$values)
  if (any(wrong)) {
    abort(paste(
      "{.code {label}} must be {status$values[[1]]} for a censored time and {status$values[[2]]}",
      "for an event, as in the training data, but {first_row(values, wrong)}."
    ))
  }
}

response_code <- function(recipe) recipe[["reader"]]$code %||% recipe$response

# New responses as numbers on the scale of the fit's `y`. Missing values stay missing.
encode_response <- function(y, object, rows) {
  family_of(object)$encode(plain_column(y), object, rows)
}

# Numbers like the fit's `y` in the form that the response had.
as_observed <- function(y, object) family_of(object)$decode(y, object)

# The weights that the noise at some rows depends on, if it does.
noise_weights <- function(object, weights, newdata, rows) {
  if (family_of(object)$precisions) {
    return(row_weights(object, weights, newdata, nrow(rows$x), rows$empty))
  }
  if (!is.null(weights)) {
    abort("{.arg weights} change no prediction of a model of family {.val {object$family}}.")
  }
}

# The weights that a random response depends on: its precision, or its number of trials.
draw_weights <- function(object, weights, newdata, rows) {
  trials <- family_of(object)$trials
  if (has_shares(object)) {
    weights <- row_weights(object, weights, newdata, nrow(rows$x), rows$empty)
  } else if (is.null(trials(object$y))) {
    return(noise_weights(object, weights, newdata, rows))
  }
  if (is.null(weights)) {
    weights <- trials(if (is.null(newdata)) object$y else read_new_response(object, newdata))
    if (is.null(weights) || anyNA(weights)) {
      abort("The trials cannot be read from {.arg newdata}.", i = "Give them as {.arg weights}.")
    }
  }
  weights <- check_weights(weights, nrow(rows$x), recycle = TRUE)
  check_whole_weights(weights, object$family)
  round(weights)
}

# The weight of each of some `rows`, which are the training rows unless there is `newdata`. Those
# that are `empty` need none.
row_weights <- function(object, weights, newdata, rows, empty = NULL) {
  weights <- if (is.null(newdata)) {
    without_omitted(weights, object) %||% object$weights
  } else {
    weights %||% new_weights(object, newdata)
  }
  weights <- check_length(weights %||% 1, rows, TRUE, "weights", object[["units"]][["weights"]])
  check_weights(replace(weights, empty, 1), rows)
}

# The fit's `weights` expression in new rows. Without it a new row counts once, and its precision or
# trials are the one weight that all the fit's rows had.
new_weights <- function(object, newdata) {
  if (is.null(object$weights)) {
    return(NULL)
  }
  recipe <- object$recipe[["weights"]]
  needs <- unlist(recipe$reads)
  if (!is.null(recipe) && all(needs %in% (colnames(newdata) %||% names(newdata)))) {
    return(replay_terms(recipe, 1, newdata)[[1]])
  }
  if (!family_of(object)$precisions && !has_shares(object)) {
    return(NULL)
  }
  used <- range(object$weights[object$weights > 0])
  if (used[[1]] != used[[2]]) {
    abort_unknown_weights(object)
  }
  used[[1]]
}

# `argument` says whether the function that was called takes the weights.
abort_unknown_weights <- function(object, argument = TRUE) {
  needs <- unlist(object$recipe[["weights"]]$reads)
  # `data$w` reads as one variable, but is no column's name.
  addable <- length(needs) > 0 && !any(grepl("[$[]", needs))
  abort(
    "The noise in a row depends on its weight, which is unknown for {.arg newdata}.",
    i = if (argument) "Give {.arg weights} one value for each row, or one for all.",
    i = if (addable) {
      paste(if (argument) "Or add" else "Add", "{.var {needs}} to {.arg newdata}.")
    } else if (!argument) {
      "{.fn predict} takes them as {.arg weights}. Here they must be a column of a formula's data."
    }
  )
}
