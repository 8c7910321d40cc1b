# Tables of estimates: how they are made from draws, and labelled.

summarise_columns <- function(draws, level) {
  ends <- column_quantiles(draws, interval_ends(level))
  data.frame(estimate = unname(colMeans(draws)), lwr = ends[1, ], upr = ends[2, ])
}

# A row for each of `probabilities`, and a column for each column of `draws`.
column_quantiles <- function(draws, probabilities) {
  matrix(apply(draws, 2, stats::quantile, probabilities, names = FALSE), length(probabilities))
}

# A data frame of `columns` for the plot method of `class`. The list `about` holds what the columns
# cannot, such as the `level`.
new_table <- function(columns, class, about) {
  table <- new_frame(as.list(columns), length(columns[[1]]))
  structure(table, about = about, class = c(class, "data.frame"))
}

# The `about` of a table that still has the columns `needed`. Selecting rows keeps it.
table_about <- function(x, needed = NULL) {
  about <- attr(x, "about")
  if (is.null(about) || !all(c("estimate", "lwr", "upr", about$keys, needed) %in% names(x))) {
    abort("Columns of this table have been removed or renamed.", i = "Select only rows of it.")
  }
  about
}

# The table of `bart_scenarios()` or, if `about` has a `change`, of `bart_contrast()`. It remembers
# its first state, to find the draws of rows that have since been selected or sorted.
new_scenarios <- function(settings, summaries, draws, about) {
  unique_names <- make.unique(c(names(summaries), names(settings)))
  about$keys <- unique_names[-seq_along(summaries)]
  about$variables <- names(settings)
  about$draws <- draws
  columns <- c(stats::setNames(as.list(settings), about$keys), summaries)
  about$first <- columns[c(about$keys, "estimate")]
  new_table(
    columns,
    c(if (!is.null(about$change)) "rustbart_contrast", "rustbart_scenarios"),
    about
  )
}

# Values as text, with the fewest digits from three up that tell them apart.
format_values <- function(values) {
  if (!is.double(values) || is.object(values)) {
    return(paste(if (inherits(values, "difftime")) format(values) else as.character(values)))
  }
  distinct <- unique(values)
  for (digits in 3:15) {
    text <- vapply(distinct, format, "", digits = digits, scientific = 4)
    if (!anyDuplicated(text)) {
      break
    }
  }
  text[match(values, distinct)]
}

# A label such as "a = 1, b = 2" for each row of a scenario table, from some of its variables.
label_rows <- function(x, about, which = seq_along(about$keys)) {
  parts <- lapply(which, function(j) {
    paste(about$variables[[j]], "=", format_values(x[[about$keys[[j]]]]))
  })
  if (length(parts) == 0) {
    rep(about$change %||% "", nrow(x))
  } else {
    do.call(paste, c(parts, sep = ", "))
  }
}

word_change <- function(about) {
  words <- c(difference = "Change in", ratio = "Ratio of", odds = "Odds ratio of")
  paste(words[[about$scale %||% "difference"]], about$quantity)
}

interval_words <- function(level) {
  sprintf("%g%% interval", 100 * level)
}
