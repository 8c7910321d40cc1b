# Converts columns of any class to the few that the package reads: numbers, logical values, text,
# factors, dates, times, time differences and numbers with units.

# Leaves other columns as they are. A class whose storage is not its value is read by its package.
plain_column <- function(x) {
  if (!is.object(x) || identical(class(x), "factor")) {
    return(x)
  }
  if (is.data.frame(x)) {
    new_frame(lapply(x, plain_column), nrow(x))
  } else if (inherits(x, "AsIs")) {
    plain_column(`oldClass<-`(x, setdiff(oldClass(x), "AsIs")))
  } else if (inherits(x, "integer64")) {
    loadNamespace("bit64")
    structure(as.double(x), dim = dim(x), dimnames = dimnames(x))
  } else if (inherits(x, c("Period", "Duration", "Interval"))) {
    .difftime(lubridate::time_length(x, "second"), "secs")
  } else if (inherits(x, "ITime")) {
    .difftime(as.double(unclass(x)), "secs")
  } else if (inherits(x, "Date")) {
    .Date(as.double(x))
  } else if (inherits(x, "POSIXlt")) {
    as.POSIXct(x)
  } else if (inherits(x, "haven_labelled")) {
    without_missing_codes(x)
  } else {
    # A saved column does not load the package that holds its methods.
    if (inherits(x, "units")) {
      loadNamespace("units")
    }
    x
  }
}

without_missing_codes <- function(x) {
  values <- as.vector(unclass(x))
  range <- attr(x, "na_range")
  in_range <- if (is.null(range)) FALSE else values >= range[[1]] & values <= range[[2]]
  replace(values, values %in% attr(x, "na_values") | in_range %in% TRUE, NA)
}

convert_columns <- function(columns) {
  classed <- vapply(columns, is.object, NA)
  columns[classed] <- lapply(columns[classed], plain_column)
  columns
}

# A converted copy. data.table changes columns in place, even those that it shares with a fit.
own_column <- function(x) {
  own_copy(plain_column(x))
}

# A copy that shares no vector with `x`. rlang has one, but loading it takes longer than a small
# fit.
own_copy <- function(x) {
  if (length(x) == 0 || !typeof(x) %in% c("list", "logical", "integer", "double", "character")) {
    return(x)
  }
  copy <- if (is.list(x)) lapply(unclass(x), own_copy) else c(unclass(x))
  kept <- attributes(x)
  if (!is.null(kept)) {
    kept <- lapply(kept, own_copy)
    kept$row.names <- .row_names_info(x, 0L)
    attributes(copy) <- kept
  }
  if (isS4(x)) asS4(copy) else copy
}

# The units of a converted column, or "" if it has none.
column_unit <- function(x) {
  if (inherits(x, c("difftime", "units"))) as.character(units(x)) else ""
}

# The numbers in a vector of any class: in `unit` if it has units, and by default in its own.
as_double <- function(x, unit = NULL, name = "x") {
  if (!is.object(x)) {
    return(as.double(x))
  }
  x <- plain_column(x)
  if (!is.null(unit) && !column_unit(x) %in% c("", unit)) {
    x <- check_unit(x, unit, name)
  }
  replace(as.double(if (is.factor(x) || inherits(x, "difftime")) unclass(x) else x), is.na(x), NA)
}

# `x` in `unit`. Plain numbers are taken to be in it already.
check_unit <- function(x, unit, name) {
  own <- column_unit(x)
  if (own %in% c("", unit)) {
    return(x)
  }
  converted <- try_quietly(
    if (inherits(x, "difftime")) {
      `units<-`(.difftime(as.double(unclass(x)), own), unit)
    } else if (nzchar(unit)) {
      units::set_units(x, unit, mode = "standard")
    }
  )
  converted %||%
    abort(
      paste(
        "{.var {name}} is in {own}, but the model needs",
        if (nzchar(unit)) "it in {unit}." else "plain numbers there."
      ),
      i = "Convert it, or drop its units with {.fn as.numeric}."
    )
}

# New values after some training values, in the class, units and time zone of those.
append_rows <- function(anchor, column) {
  if (length(dim(anchor)) == 2) {
    return(rbind(anchor, column, deparse.level = 0))
  }
  if (nzchar(column_unit(anchor))) {
    values <- c(as_double(anchor), as_double(column, column_unit(anchor)))
    return(`mostattributes<-`(values, attributes(unname(anchor))))
  }
  if (is.factor(column) || is.factor(anchor)) {
    column <- as.character(column)
  }
  if (is.factor(anchor)) {
    levels(anchor) <- union(levels(anchor), column[!is.na(column)])
  } else if (!is.object(anchor) && (is.numeric(column) || all(is.na(column)))) {
    # Text made from a number depends on its storage: 100000L is "100000", and 1e5 is "1e+05".
    stored <- suppressWarnings(as.vector(column, typeof(anchor)))
    column <- if (identical(as.double(stored), as.double(column))) stored else column
  }
  replace(anchor, length(anchor) + seq_along(column), column)
}

# A converted column as bare text or numbers, with time differences in seconds.
comparable <- function(x) {
  if (is.list(x)) {
    unlist(lapply(x, comparable), use.names = FALSE)
  } else if (is.factor(x) || is.character(x) || is.complex(x)) {
    as.character(x)
  } else {
    as_double(x, if (inherits(x, "difftime")) "secs")
  }
}

# Whether two columns agree to within rounding.
same_values <- function(a, b, tolerance = 1e-12) {
  a <- comparable(a)
  b <- comparable(b)
  if (identical(a, b)) {
    return(TRUE)
  }
  if (!identical(is.na(a), is.na(b))) {
    return(FALSE)
  }
  differ <- which(a != b)
  if (!is.double(a) || !is.double(b)) {
    return(length(differ) == 0)
  }
  all(abs(a - b)[differ] <= tolerance * max(abs(a[is.finite(a)]), 0))
}
