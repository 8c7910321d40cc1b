# The cuts that trees can split at.

learn_grid <- function(x, encoding, settings) {
  args <- list(
    x = x,
    numcut = column_cuts(settings, encoding, nrow(x)),
    levels = encoding$subsets,
    spacing = if (is.na(settings$usequants)) {
      "blend"
    } else if (settings$usequants) {
      "rank"
    } else {
      "even"
    },
    nthread = settings$nthread
  )
  run_core(rust_grid, args)
}

check_numcut <- function(numcut) {
  if (!is.numeric(numcut) || length(numcut) == 0) {
    abort("{.arg numcut} must be one number, or one for each column, not {describe(numcut)}.")
  }
  for (count in unique(numcut)) {
    check_count(count, max = limits$cuts, name = "numcut")
  }
  stats::setNames(as.integer(numcut), names(numcut))
}

# Unnamed numbers follow the user's own columns where both lengths agree.
numcut_by_column <- function(numcut, encoding) {
  if (length(numcut) > 1 && !is.null(names(numcut))) {
    by_column <- all(encoding$columns %in% names(numcut))
    wanted <- if (by_column) encoding$columns else encoding$names[encoding$variable]
    return(unname(numcut[match_names(names(numcut), wanted, "numcut")]))
  }
  if (length(numcut) == length(encoding$names)) {
    return(numcut[encoding$variable])
  }
  if (length(numcut) %in% c(1, length(encoding$columns))) {
    return(rep_len(numcut, length(encoding$columns)))
  }
  # makeind() gives dummies to ordered and many-level factors too. They lie after the numbers.
  counts <- lengths(encoding$levels)
  widths <- count_dummies(counts)
  order <- order(counts > 0)
  if (length(numcut) != sum(widths)) {
    abort(
      paste(
        "{.arg numcut} has {length(numcut)} values,",
        "but it needs {.or {unique(c(1, length(counts), sum(widths)))}}."
      )
    )
  }
  by_variable <- numcut[match(seq_along(counts), rep(order, widths[order]))]
  as.integer(ifelse(counts > 0, pmin(counts, limits$cuts), by_variable))[encoding$variable]
}

# The most cuts in each column of a fit to `rows` rows.
column_cuts <- function(settings, encoding, rows) {
  default <- if (is.na(settings$usequants)) min(max(round(rows / 16), 100), 1000) else 100
  numcut_by_column(settings$numcut %||% as.integer(default), encoding)
}
