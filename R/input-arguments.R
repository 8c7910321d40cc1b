# Checks of single arguments. Each returns the value in the type that the core expects.

is_number <- function(x) is.numeric(x) && length(x) == 1 && is.finite(x)

is_scalar_na <- function(x) is.atomic(x) && length(x) == 1 && is.na(x)

check_count <- function(x, min = 1, max = .Machine$integer.max, name = deparse(substitute(x))) {
  if (!is_number(x) || x != round(x) || x < min || x > max) {
    abort(paste(
      "{.arg {name}} must be a whole number from {format_count(min)} to {format_count(max)},",
      "not {describe(x)}."
    ))
  }
  as.integer(x)
}

# `open` excludes both bounds.
check_number <- function(x, min = -Inf, max = Inf, open = FALSE, name = deparse(substitute(x))) {
  if (!is_number(x) || x < min || x > max || (open && (x == min || x == max))) {
    words <- if (open) c("above", "below") else c("at least", "at most")
    bounds <- paste(words, c(min, max))[is.finite(c(min, max))]
    wanted <- trimws(paste("a finite number", paste(bounds, collapse = " and ")))
    abort(paste0("{.arg {name}} must be ", wanted, ", not {describe(x)}."))
  }
  as.double(x)
}

check_probability <- function(x, name = deparse(substitute(x))) {
  check_number(x, 0, 1, open = TRUE, name = name)
}

# 0 and 1 count, since BayesTree scripts use them.
check_flag <- function(x, name = deparse(substitute(x))) {
  if (!(is.logical(x) || is.numeric(x)) || length(x) != 1 || !x %in% 0:1) {
    abort("{.arg {name}} must be TRUE or FALSE, not {describe(x)}.")
  }
  as.logical(x)
}

# As match.arg(), with an error that names the argument.
check_choice <- function(x, choices, name = deparse(substitute(x))) {
  if (identical(x, choices)) {
    return(choices[[1]])
  }
  chosen <- if (is.character(x) && length(x) == 1) pmatch(x, choices) else NA
  if (is.na(chosen)) {
    abort("{.arg {name}} must be {.or {.val {choices}}}, not {describe(x)}.")
  }
  choices[[chosen]]
}

# One finite number for each row, or NULL. A single number is repeated if `recycle` is set.
# Numbers with units are converted to `unit`. `numbers` are the rows' places in the data.
check_by_row <- function(
  x,
  rows,
  recycle = FALSE,
  name = deparse(substitute(x)),
  unit = NULL,
  numbers = NULL
) {
  values <- check_length(x, rows, recycle, name, unit)
  if (!all(is.finite(values))) {
    abort("{.arg {name}} must be finite, but {first_row(values, !is.finite(values), numbers)}.")
  }
  values
}

# As `check_by_row()`, but the numbers need not be finite.
check_length <- function(x, rows, recycle = FALSE, name = deparse(substitute(x)), unit = NULL) {
  if (is.null(x)) {
    return(NULL)
  }
  check_numeric(x, name)
  if (length(x) != rows && !(recycle && length(x) == 1)) {
    abort(
      "{.arg {name}} has {length(x)} value{?s}, but there {cli::qty(rows)}{?is/are} {rows} row{?s}."
    )
  }
  rep_len(as_double(x, unit, name), rows)
}

check_numeric <- function(x, name) {
  if (!is.numeric(x) && !inherits(x, c("difftime", "ITime")) && !(is.logical(x) && all(is.na(x)))) {
    abort("{.arg {name}} must be numeric, not {describe(x)}.")
  }
}

check_weights <- function(weights, rows, recycle = FALSE, numbers = NULL) {
  weights <- check_by_row(weights, rows, recycle, numbers = numbers)
  if (any(weights < 0)) {
    abort("{.arg weights} must not be negative, but {first_row(weights, weights < 0, numbers)}.")
  }
  weights
}

check_positions <- function(positions, count, name) {
  if (!is.numeric(positions) || length(positions) == 0) {
    abort("{.arg {name}} must be whole numbers from 1 to {count}, not {describe(positions)}.")
  }
  wrong <- positions[!positions %in% seq_len(count)]
  if (length(wrong) > 0) {
    check_count(wrong[[1]], max = count, name = name)
  }
  as.integer(positions)
}

# Where `chosen`, which holds names or positions, lies among `names`.
match_positions <- function(chosen, names, name = deparse(substitute(chosen))) {
  positions <- match(chosen, if (is.numeric(chosen)) seq_along(names) else names)
  if (length(positions) == 0 || anyNA(positions)) {
    abort(
      "{.arg {name}} must give names or positions among {.var {names}}.",
      x = if (anyNA(positions)) "It has {.val {chosen[is.na(positions)]}}."
    )
  }
  positions
}

# The order that puts the elements of `x`, whose names must be the `wanted` ones, in theirs.
order_by_name <- function(x, wanted, name = deparse(substitute(x))) {
  if (length(x) != length(wanted) || !setequal(names(x), wanted)) {
    abort("{.arg {name}} must have no names or the names {.var {wanted}}, not {.var {names(x)}}.")
  }
  match(wanted, names(x))
}

# `numbers` are the rows' places in the data, if some have been left out.
first_row <- function(x, wrong, numbers = NULL) {
  row <- which(wrong)[[1]]
  paste("row", numbers[row] %||% row, "is", format(x[[row]]))
}

# Refuses whatever reached the caller's `...`, and any name that R completed for it.
check_dots_empty <- function(..., .known = names(formals(sys.function(sys.parent())))) {
  check_exact_names(sys.parent())
  if (...length() > 0) {
    abort_unknown_argument(c(...names(), "")[[1]], .known)
  }
}

# R gives `w = ` to `weights` without a word. This refuses such a name in the call of `frame`.
check_exact_names <- function(frame = sys.parent()) {
  call <- sys.call(frame)
  formals <- names(formals(sys.function(frame)))
  if (all(names(call) %in% c(formals, "")) && !any(all.names(call) == "...")) {
    return(invisible())
  }
  caller <- do.call(parent.frame, list(), envir = sys.frame(frame))
  given <- names(match.call(function(...) NULL, call, envir = caller))
  open <- formals[cumsum(formals == "...") == 0 & !formals %in% given]
  refuse_abbreviations(given[!given %in% formals], open)
}

refuse_abbreviations <- function(given, known) {
  for (name in given[!given %in% c(known, "")]) {
    if (any(startsWith(known, name))) {
      abort_unknown_argument(name, known[startsWith(known, name)])
    }
  }
}

abort_unknown_argument <- function(name, known) {
  if (is.na(name) || !nzchar(name)) {
    abort("There are too many unnamed arguments.")
  }
  # A method's first argument is the fit, which nobody misspells.
  known <- setdiff(as.character(known), c("...", "object"))
  meant <- c(nearest(name, known), known[startsWith(known, name)])
  abort(
    "There is no argument {.arg {name}}.",
    i = foreign_hint(name, known) %||% if (length(meant) > 0) "Did you mean {.arg {meant[[1]]}}?"
  )
}

# The known name that takes the fewest edits, if it takes few enough to be a slip.
nearest <- function(name, known) {
  edits <- utils::adist(name, known, ignore.case = TRUE)
  close <- edits <= pmax(nchar(name), nchar(known)) / 2
  known[close][which.min(edits[close])]
}
