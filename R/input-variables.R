# Finds the variables that some code reads, in the data or the workspace, and converts them.

as_variables <- function(data, name) {
  if (is.matrix(data) || inherits(data, "Matrix")) {
    data <- new_frame(matrix_columns(if (is.matrix(data)) data else as.matrix(data)), nrow(data))
  }
  if (!is.null(data) && !is.list(data)) {
    abort("{.arg {name}} must be a data frame, not {describe(data)}.")
  }
  data
}

# The first column of each name.
named_columns <- function(data) {
  as.list(unclass(data)[nzchar(names(data)) & !duplicated(names(data))])
}

# Reads the named list `code`. A variable is a column of `data`, or an object in `env` with `rows`
# rows (any, if NULL). Columns picked from a table in `env`, as by `d$x`, are a variable of their
# own, so that the rest of the table stays out of the fit.
#
# Returns the converted `variables`, which are copies, the `code` with each pick as a name, the
# picks as `parts`, and the variables that each expression `reads`.
read_variables <- function(code, data, env, rows = NULL) {
  calls <- vapply(code, is.call, NA)
  found <- new.env()
  code[calls] <- lapply(code[calls], function(call) {
    name_parts(utils::removeSource(call), names(data), env, rows, found)
  })
  parts <- as.list(found)
  reads <- as.list(names(code))
  spelt <- calls | !names(code) %in% names(data)
  reads[spelt] <- lapply(code[spelt], function(term) free_names(list(term))$variables)
  used <- as.character(unique(unlist(reads)))
  in_data <- intersect(used, names(data))
  outside <- mget(setdiff(used, c(in_data, names(parts))), env, "any", list(NULL), TRUE)
  by_row <- vapply(outside, has_rows, NA, rows) &
    (!vapply(outside, is_table, NA) | names(outside) %in% names(code)[!calls])
  variables <- c(
    unclass(data)[match_names(names(data), in_data, "data")],
    outside[by_row],
    lapply(parts, `[[`, "value")
  )
  reads[spelt] <- lapply(reads[spelt], intersect, names(variables))
  list(
    variables = lapply(as.list(variables), own_column),
    code = code,
    parts = lapply(parts, `[[`, "code"),
    reads = reads
  )
}

has_rows <- function(value, rows) {
  (is.atomic(value) || is.list(value)) && !is.null(value) && NROW(value) == (rows %||% NROW(value))
}

is_table <- function(value) is.list(value) && !inherits(value, "POSIXlt")

# Replaces each pick of whole columns in `code` by a name, and records it in `found`. A variable
# that is fetched by get() is spelt out.
name_parts <- function(code, columns, env, rows, found) {
  if (is_opaque(code)) {
    return(code)
  }
  if (operator(code) %in% c("get", "eval") && length(code) == 2) {
    name <- try_quietly(eval(code[[2]], env))
    if (is.name(name) || (operator(code) == "get" && rlang::is_string(name))) {
      return(as.name(name))
    }
  }
  if (is_pick(code, env) && !any(free_names(list(code))$variables %in% columns)) {
    value <- try_quietly(eval(code, env))
    if (has_rows(value, rows)) {
      found[[term_label(code)]] <- list(code = code, value = value)
      return(as.name(term_label(code)))
    }
  }
  for (position in setdiff(which(vapply(code, is.call, NA)), 1)) {
    code[[position]] <- name_parts(code[[position]], columns, env, rows, found)
  }
  code
}

is_pick <- function(code, env) {
  if (!operator(code) %in% c("$", "@", "[[", "[")) {
    return(FALSE)
  }
  from <- code[[2]]
  if (!is.name(from) && !is_pick(from, env)) {
    FALSE
  } else if (operator(code) == "[" && length(code) > 3) {
    identical(code[[3]], rlang::missing_arg())
  } else {
    operator(code) != "[" || is.data.frame(try_quietly(eval(from, env)))
  }
}

# The `value` of a formula's response, its `label`, and the `columns` of `data` behind it: those
# that it names, and those that equal it or anything it reads from the workspace.
read_formula_response <- function(formula, data, env) {
  label <- term_label(formula[[2]])
  read <- read_variables(stats::setNames(list(formula[[2]]), label), data, env)
  scope <- list2env(read$variables, parent = env)
  value <- read$variables[[label]] %||% evaluate_term(read$code[[1]], label, scope)
  if (is.null(value) || is.function(value)) {
    abort("The response {.code {label}} is not in the data.")
  }
  columns <- intersect(c(names(read$variables), all.vars(formula[[2]])), names(data))
  outside <- read$variables[!names(read$variables) %in% names(data)]
  if (length(columns) == 0 || length(outside) > 0) {
    columns <- union(columns, equal_columns(data, c(outside, list(value))))
  }
  if (length(columns) == 0 && "." %in% all.vars(formula[[3]])) {
    tables <- Filter(is_table, mget(all.vars(read$code[[1]]), env, "any", list(NULL), TRUE))
    if (length(tables) > 0) {
      abort(
        "The response {.code {label}} reads a whole table, so {.code .} might hold the response.",
        i = "Make it a column of the data first, in place of those that it is made from."
      )
    }
  }
  value <- keep_time_unit(value, read$code[[1]], scope)
  reader <- response_reader(formula[[2]], value, scope)
  list(value = value, label = label, columns = columns, reader = reader)
}

# The names of the columns of `data` that hold the same values as one of the list `values`.
equal_columns <- function(data, values) {
  values <- Filter(function(value) NROW(value) > 1, values)
  as_columns <- function(value) as.list(flatten_columns(list(value), NROW(value)))
  values <- unlist(lapply(values, as_columns), recursive = FALSE)
  text <- function(value, rows) as.character(value[rows])
  is_equal <- function(column, value) {
    length(column) == length(value) &&
      identical(text(column, 1:10), text(value, 1:10)) &&
      identical(text(column, TRUE), text(value, TRUE))
  }
  matches <- function(column) {
    is.atomic(column) && any(vapply(values, is_equal, NA, column = plain_column(column)))
  }
  names(data)[vapply(data, matches, NA)]
}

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

# The value of a quosure, which reads `data` first.
evaluate_argument <- function(argument, data) {
  code <- rlang::quo_get_expr(argument)
  if (!is.language(code)) {
    return(plain_column(code))
  }
  env <- rlang::quo_get_env(argument)
  read <- read_variables(stats::setNames(list(code), term_label(code)), data, env)
  mask <- distinct(c(read$variables, named_columns(data)))
  plain_column(rlang::eval_tidy(read$code[[1]], mask, env))
}

# The converted variables that a recipe's terms at `positions` read in `newdata`, as a data frame.
new_variables <- function(recipe, positions, newdata, name) {
  newdata <- as_variables(newdata, name)
  needs <- unique(unlist(recipe$reads[positions], use.names = FALSE))
  columns <- unclass(newdata)
  if (length(recipe$parts) > 0) {
    picks <- recipe$parts[setdiff(intersect(needs, names(recipe$parts)), names(newdata))]
    columns <- c(columns, lapply(picks, pick_new_part, newdata, name))
  }
  variables <- convert_columns(columns[match_names(names(columns), needs, name)])
  rows <- if (is.data.frame(newdata)) nrow(newdata) else NROW(variables[[1]])
  if (any(vapply(variables, NROW, 0) != rows)) {
    abort("The columns of {.arg {name}} differ in length.")
  }
  check_transformed(recipe, positions, variables)
  new_frame(variables, rows)
}

# A term such as `d$x` reads the training data, unless the new rows hold a `d` of their own.
pick_new_part <- function(code, newdata, name) {
  table <- all.vars(code)[[1]]
  if (!table %in% names(newdata)) {
    abort(
      "The formula takes its columns from {.var {table}}, so it cannot read {.arg {name}}.",
      i = "Fit again with bare names, as in {.code bart(y ~ x, data = {table})}."
    )
  }
  evaluate_term(code, term_label(code), list2env(unclass(newdata)[table], parent = baseenv()))
}

# A function would accept the wrong type without a word: `x > 3` compares text alphabetically.
# factor(x) goes by labels, so there any type will do.
check_transformed <- function(recipe, positions, variables) {
  computed <- positions[is_computed(recipe)[positions]]
  if (length(computed) == 0) {
    return(invisible())
  }
  by_value <- Filter(
    function(j) {
      call <- recipe$replay[[j]]
      !(operator(call) %in% c("factor", "as.factor") && is.name(call[[2]]))
    },
    computed
  )
  for (name in unique(unlist(recipe$reads[by_value]))) {
    anchor <- recipe$anchors[[name]]
    column <- variables[[name]]
    if (NCOL(column) != NCOL(anchor) || any(colnames(column) != colnames(anchor))) {
      abort("{.var {name}} must have the same columns as in the training data, in their order.")
    }
    if (is.atomic(anchor) && !is.complex(anchor)) {
      values <- function(x) if (is.matrix(x)) as.vector(x) else x
      check_type(values(column), column_type(values(anchor), name), name)
      check_unit(column, column_unit(anchor), name)
    }
  }
}
