# Brings predictors, however they are held, into one of two forms: a numeric or logical matrix, or a
# plain data frame of vectors.

as_predictors <- function(x, name) {
  if (inherits(x, "Matrix")) {
    check_size(nrow(x), ncol(x), name)
    x <- Matrix::as.matrix(x)
  }
  x <- if (is.data.frame(x)) x else plain_column(x)
  if (is.data.frame(x)) {
    flatten_columns(x, nrow(x))
  } else if (is.matrix(x) && (is.numeric(x) || is.logical(x)) && !nzchar(column_unit(x))) {
    if (is.object(x)) array(as_double(x), dim(x), dimnames(x)) else x
  } else if (is.matrix(x)) {
    new_frame(matrix_columns(x), nrow(x))
  } else if (!is.null(x) && length(dim(x)) < 2 && is.atomic(x)) {
    new_frame(stats::setNames(list(x), ""), length(x))
  } else {
    abort("{.arg {name}} must be a matrix, a data frame or a vector, not {describe(x)}.")
  }
}

# A data frame with its names as they are, and nothing copied.
new_frame <- function(columns, rows) {
  attr(columns, "row.names") <- .set_row_names(rows) # nolint: object_name_linter.
  class(columns) <- "data.frame"
  columns
}

# Spreads each matrix or data frame column over columns named `column.part`. The attribute "origin"
# says which column of `x` each one came from.
flatten_columns <- function(x, rows) {
  columns <- convert_columns(lapply(x, identity))
  names(columns) <- names(x) %||% character(length(x))
  nested <- lengths(lapply(columns, dim)) == 2
  origin <- seq_along(columns)
  if (any(nested)) {
    parts <- lapply(origin, function(j) {
      if (nested[[j]]) spread_column(columns[[j]], names(columns)[[j]]) else columns[j]
    })
    origin <- rep(origin, lengths(parts))
    columns <- do.call(c, parts)
  }
  `attr<-`(new_frame(columns, rows), "origin", origin)
}

spread_column <- function(column, name) {
  parts <- if (is.matrix(column)) matrix_columns(column) else as.list(flatten_columns(column, 0))
  suffixes <- ifelse(nzchar(names(parts)), names(parts), seq_along(parts))
  stats::setNames(
    parts,
    if (length(parts) == 1) name else paste(name, suffixes, sep = ".", recycle0 = TRUE)
  )
}

matrix_columns <- function(x) {
  x <- plain_column(x)
  values <- if (nzchar(column_unit(x))) x else unclass(x)
  columns <- lapply(seq_len(ncol(x)), function(j) unname(values[, j, drop = TRUE]))
  stats::setNames(columns, column_names(x))
}

# With "" for a column that has none.
column_names <- function(x) {
  names <- (if (is.matrix(x)) colnames(x) else names(x)) %||% character(ncol(x))
  names[is.na(names)] <- ""
  names
}

predictor_column <- function(x, j) if (is.matrix(x)) unname(x[, j]) else x[[j]]

take_rows <- function(x, rows) {
  if (is.data.frame(x)) {
    new_frame(lapply(x, take_rows, rows), length(rows))
  } else if (inherits(x, "Surv")) {
    # Its own method may not be loaded.
    kept <- attributes(x)[c("type", "inputAttributes", "class")]
    do.call(structure, c(list(unclass(x)[rows, , drop = FALSE]), kept[!is.na(names(kept))]))
  } else if (length(dim(x)) == 2) {
    x[rows, , drop = FALSE]
  } else {
    x[rows]
  }
}

# One of "numeric", "logical", "factor", "ordered", "Date", "POSIXct" and "difftime".
column_type <- function(column, name) {
  if (is.ordered(column)) {
    "ordered"
  } else if (is.factor(column) || is.character(column)) {
    "factor"
  } else if (inherits(column, "POSIXt")) {
    "POSIXct"
  } else if (inherits(column, "Date")) {
    "Date"
  } else if (inherits(column, "difftime")) {
    "difftime"
  } else if (typeof(column) %in% c("logical", "integer", "double") && length(dim(column)) < 2) {
    if (is.logical(column)) "logical" else "numeric"
  } else {
    kind <- if (length(dim(column)) > 2) "array" else typeof(column)
    abort(
      paste0("Column {.var {name}} is of type ", kind, ", which a tree cannot split."),
      i = "Convert it to numbers or a factor, or leave it out."
    )
  }
}

is_factor_type <- function(type) type %in% c("factor", "ordered")
