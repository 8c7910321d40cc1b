# Held values that are functions of a variable's observed values, such as `\(x) x + 100`.
#
# The values of a variable are a vector or, if any is a function, a list whose names label them.

# A list of single values and functions, from what the user gave.
cast_functions <- function(values, name, fit) {
  values <- if (is.function(values)) list(values) else values
  given <- names(values) %||% character(length(values))
  values <- lapply(values, function(value) {
    if (is.function(value)) value else cast_values(value, name, fit)
  })
  if (any(lengths(values) != 1)) {
    abort("Beside a function, each value for {.var {name}} must be a single one.")
  }
  labels <- ifelse(nzchar(given), given, vapply(values, label_value, "", name))
  stats::setNames(values, make.unique(labels))
}

has_functions <- function(values) {
  is.function(values) || (is.list(values) && any(vapply(unclass(values), is.function, NA)))
}

# A function's body in terms of the variable, if that is short.
label_value <- function(value, name) {
  if (!is.function(value)) {
    return(format_values(value))
  }
  argument <- names(formals(value))[1]
  symbol <- stats::setNames(list(suppressWarnings(as.name(name))), argument)
  text <- if (!is.null(argument)) deparse1(do.call(substitute, list(body(value), symbol)))
  if (identical(value, identity)) {
    "observed"
  } else if (is.null(text) || nchar(text) > 40 || grepl("UseMethod", text, fixed = TRUE)) {
    paste("a function of", name)
  } else {
    text
  }
}

# A data frame of one setting of the variables that need no observed values.
fixed_setting <- function(values) {
  new_frame(lapply(Filter(Negate(is.list), values), `[`, 1), 1)
}

# Applies the functions in `values` to `rows`, and gives both anew. A function of a missing value is
# no change in it, so those rows are left out for the variables `changed`.
apply_functions <- function(fit, values, rows, changed) {
  count <- nrow(rows$x)
  lacking <- logical(count)
  for (name in names(Filter(is.list, values))) {
    observed <- observed_values(fit, rows, name)
    applied <- vapply(values[[name]], is.function, NA)
    changes <- applied & !vapply(values[[name]], identical, NA, identity)
    values[[name]][applied] <- lapply(values[[name]][applied], apply_function, observed, name, fit)
    gaps <- Reduce(`|`, lapply(values[[name]][changes], is.na), FALSE) & name %in% changed
    inform_lacking(gaps, name)
    lacking <- lacking | gaps
  }
  if (!any(lacking)) {
    return(list(values = values, rows = rows))
  }
  shorten <- function(value) if (length(value) == count) value[!lacking] else value
  list(
    values = lapply(values, function(each) if (is.list(each)) lapply(each, shorten) else each),
    rows = keep_rows(rows, which(!lacking))
  )
}

apply_function <- function(change, observed, name, fit) {
  value <- withCallingHandlers(change(observed), error = function(error) {
    abort("The function for {.var {name}} failed: {conditionMessage(error)}")
  })
  if (!length(value) %in% c(1, length(observed))) {
    abort(paste(
      "The function for {.var {name}} must give a value for each of the {length(observed)} rows,",
      "not {describe(value)}."
    ))
  }
  value <- cast_values(value, name, fit)[rep_len(seq_along(value), length(observed))]
  lost <- is.na(value) & !is.na(observed)
  if (any(lost)) {
    abort(
      "The function for {.var {name}} gives a missing value where {first_row(observed, lost)}.",
      i = if (anyNA(observed)) "The column has missing values; is {.code na.rm = TRUE} needed?"
    )
  }
  value
}

inform_lacking <- function(gaps, name) {
  if (all(gaps)) {
    abort("{.var {name}} is missing in every row, so it cannot be changed.")
  }
  if (any(gaps)) {
    inform(
      "{.var {name}} is missing in {sum(gaps)} row{?s}, where it cannot be changed.",
      i = "The result is for the other rows."
    )
  }
}

# The values of a model's variable in `rows`, in the units of the training rows.
observed_values <- function(fit, rows, name) {
  position <- match(name, fit$encoding$names)
  values <- if (is.na(position)) {
    rows$variables[[match_names(names(rows$variables), name, "newdata")]]
  } else {
    predictor_column(rows$x, position)
  }
  check_unit(unname(values), column_unit(variable_values(fit, name)), name)
}

# `settings` with each function as its label.
label_settings <- function(settings) {
  new_frame(
    lapply(settings, function(each) if (is.list(each)) names(each) else each),
    nrow(settings)
  )
}
