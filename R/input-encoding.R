# The encoding of predictors as a matrix of numbers: learned once, and replayed on all new rows.

# Factors with more levels than this are split by subsets.
most_dummies <- 10
# Up to this many levels, such a factor is chosen this many times as often as another column. It has
# much to learn, and the dummies of a slightly smaller one count ten times. With more levels it is
# often a mere identifier, whose extra splits would fit noise.
most_favoured <- 50
favoured_tickets <- 5L

# Describes the variables of `x` (`names`, `given` names, `types`, `levels`, `units`, whether they
# become `dummies`) and the matrix's `columns`: their names, the `variable` behind each, the number
# of levels of those split by `subsets`, and their `tickets` in the choice of a column to split.
# `ordered = FALSE` treats ordered factors as others, and `all = FALSE` leaves out each factor's
# last dummy.
learn_encoding <- function(x, factors = "auto", ordered = TRUE, all = TRUE) {
  given <- column_names(x)
  names <- variable_names(given)
  types <- rep(if (is.logical(x)) "logical" else "numeric", ncol(x))
  levels <- vector("list", ncol(x))
  units <- character(ncol(x))
  if (is.data.frame(x)) {
    types <- as.character(Map(column_type, x, names))
    types[types == "ordered" & !ordered] <- "factor"
    has_levels <- is_factor_type(types)
    levels[has_levels] <- Map(learn_levels, unclass(x)[has_levels], names[has_levels])
    units <- vapply(x, column_unit, "", USE.NAMES = FALSE)
  }
  counts <- lengths(levels)
  most <- switch(factors, auto = most_dummies, dummies = Inf, subsets = 0)
  dummies <- types == "factor" & counts > 0 & counts <= most
  variable <- c(which(types != "factor"), which(types == "factor"))
  columns <- names[variable]
  if (any(dummies)) {
    widths <- ifelse(dummies, count_dummies(counts, all), 1)
    variable <- rep(variable, widths[variable])
    labels <- unlist(Map(utils::head, levels[dummies], widths[dummies]))
    columns <- names[variable]
    columns[dummies[variable]] <- paste(columns[dummies[variable]], labels, sep = ".")
  }
  subsets <- (counts * (types == "factor" & !dummies))[variable]
  favoured <- subsets > most_dummies & subsets <= most_favoured
  tickets <- replace(rep(1L, length(subsets)), favoured, favoured_tickets)
  c(
    mget(c("names", "given", "types", "levels", "dummies", "columns", "variable")),
    list(units = units, subsets = subsets, tickets = tickets)
  )
}

# The dummies of factors with `levels` levels. Two levels need only one.
count_dummies <- function(levels, all = TRUE) {
  pmax(levels - (levels == 2 | !all), 1)
}

# A column without a name is called x1, x2, ... by its position.
variable_names <- function(given) {
  named <- nzchar(given)
  if (anyDuplicated(given[named])) {
    repeated <- unique(given[named][duplicated(given[named])]) # nolint: object_usage_linter.
    abort("More than one column is named {.var {repeated}}.", i = "Give each column its own name.")
  }
  all_names <- make.unique(c(given[named], sprintf("x%d", which(!named))))
  replace(given, !named, all_names[seq_along(all_names) > sum(named)])
}

unused_name <- function(name, taken) utils::tail(make.unique(c(unique(taken), name)), 1)

learn_levels <- function(column, name) {
  levels <- if (is.factor(column)) levels(column) else unique(as.character(column))
  levels <- levels[!is.na(levels)]
  if (length(levels) > limits$levels) {
    abort(
      paste(
        "Column {.var {name}} has {format_count(length(levels))} levels;",
        "the limit is {format_count(limits$levels)}."
      ),
      i = "If it is an identifier, leave it out. If it holds numbers read as text, convert it."
    )
  }
  if (is.factor(column)) levels else sort(levels)
}

# Says which text columns look like something other than categories.
inform_suspect_text <- function(x, encoding) {
  for (j in which(encoding$types == "factor")) {
    inform_padded_levels(encoding$levels[[j]], encoding$names[[j]])
  }
  for (j in which(encoding$types == "factor" & lengths(encoding$levels) >= 10)) {
    values <- intersect(encoding$levels[[j]], as.character(x[[j]]))
    observed <- sum(!is.na(x[[j]]))
    advice <- if (length(values) >= 10) text_advice(values, observed)
    if (!is.null(advice)) {
      inform(
        paste(
          "Column {.var {encoding$names[[j]]}} has {length(values)} distinct text values in",
          "{observed} rows, such as {.val {example_text(values)}}, and is used as a factor."
        ),
        i = advice
      )
    }
  }
}

inform_padded_levels <- function(levels, name) {
  trimmed <- gsub("^[ \t]+|[ \t]+$", "", levels, useBytes = TRUE)
  if (anyDuplicated(trimmed)) {
    inform(
      paste(
        "Column {.var {name}} has levels that differ only in their spaces, and are kept apart:",
        "{.val {levels[trimmed == trimmed[[anyDuplicated(trimmed)]]]}}."
      ),
      i = "If they are the same, join them with {.fn trimws}."
    )
  }
}

# What the distinct `values` in some `rows` of text seem to be, or NULL for categories.
text_advice <- function(values, rows) {
  share <- function(pattern) mean(grepl(pattern, values, useBytes = TRUE))
  distinct <- length(values) > 0.9 * rows
  numbers <- share("^[^0-9A-Za-z]{0,4}[0-9][0-9 ,.']*([eE][-+]?[0-9]+)?[^0-9A-Za-z]{0,4}$") > 0.8
  # Whole numbers alone are codes for categories, as factor() makes them.
  codes <- share("^-?[0-9]+$") == 1
  if (share("^([0-9]{4}[-/][0-9]{1,2}[-/][0-9]|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2})") > 0.8) {
    "It looks like dates read as text. Convert it with {.fn as.Date} to keep their order."
  } else if (numbers && !codes) {
    "It looks like numbers read as text. Convert it to numbers."
  } else if (distinct) {
    "It looks like an identifier. Leave it out, or convert it if it holds numbers."
  }
}

# The first of some text values that would not be read as a number, if there is one.
example_text <- function(values) {
  c(values[!grepl("^ *(-?[0-9]*[.]?[0-9]+)? *$", values, useBytes = TRUE)], values)[[1]]
}

# `x` holds the encoding's variables, in its order. A level that it does not know becomes missing.
encode <- function(x, encoding) {
  if (is.matrix(x)) {
    storage.mode(x) <- "double"
    return(x)
  }
  check_memory(
    16 * nrow(x) * length(encoding$columns),
    "The matrix of {format_count(length(encoding$columns))} encoded columns",
    "Use fewer rows, or fewer dummy columns."
  )
  widths <- tabulate(encoding$variable)
  variables <- unclass(x)
  columns <- matrix(0, nrow(x), length(encoding$columns))
  filled <- 0
  for (j in unique(encoding$variable)) {
    width <- widths[[j]]
    columns[, filled + seq_len(width)] <- encode_variable(variables[[j]], j, width, encoding)
    filled <- filled + width
  }
  columns
}

# The values of variable `j`'s `width` columns, one column after another.
encode_variable <- function(column, j, width, encoding) {
  levels <- encoding$levels[[j]]
  if (is.null(levels) && is.numeric(column) && !is.object(column)) {
    return(as.double(column))
  }
  if (is.null(levels)) {
    return(
      if (is.factor(column) || is.character(column)) {
        rep(NA_real_, length(column))
      } else {
        as_double(column, encoding$units[[j]], encoding$names[[j]])
      }
    )
  }
  codes <- match(column, levels)
  if (encoding$dummies[[j]]) {
    codes <- codes == rep(seq_len(width), each = length(codes))
  }
  as.double(codes)
}
