# Tables of estimates: how they are made from draws, labelled, printed and plotted.

summarise_columns <- function(draws, level) {
  ends <- column_quantiles(draws, interval_ends(level))
  data.frame(estimate = unname(colMeans(draws)), lwr = ends[1, ], upr = ends[2, ])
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

#' @rdname bart_scenarios
#' @export
plot.rustbart_scenarios <- function(x, ...) {
  about <- table_about(x)
  contrast <- !is.null(about$change)
  quantity <- if (contrast) word_change(about) else sub("^mean", "Mean", about$quantity)
  label <- paste0(quantity, ", with ", interval_words(about$level))
  frame <- list(main = if (length(about$keys) > 0) about$change)
  reference <- if (contrast) neutral_value(about$scale)
  along <- if (length(about$keys) > 0) x[[about$keys[[1]]]]
  groups <- if (length(about$keys) > 1) label_rows(x, about, seq_along(about$keys)[-1])
  if (isTRUE(about$each) && nrow(x) > 0) {
    frame <- c(frame, xlab = "Row, in order of its estimate", ylab = label)
    plot_ranked(x, groups, frame, ..., reference = reference)
  } else if (is_continuous(along, 5) && length(unique(groups)) <= most_groups) {
    frame <- c(frame, xlab = about$variables[[1]], ylab = label)
    plot_bands(along, x, groups, frame, ..., reference = reference)
  } else {
    plot_estimates(x, label_rows(x, about), c(frame, xlab = label), ..., reference = reference)
  }
  invisible(x)
}

# The number of colours in `plot_colours()`.
most_groups <- 6

# Contrasts of single rows, sorted within their groups. At most `most` are drawn, evenly by rank.
plot_ranked <- function(table, groups, defaults, ..., reference = 0, most = 400) {
  groups <- groups[!is.na(table$estimate)]
  table <- table[!is.na(table$estimate), ]
  sets <- split(seq_len(nrow(table)), in_order_seen(groups, nrow(table)))
  ranks <- lapply(lengths(sets), function(count) evenly_spaced(seq_len(count), most))
  rows <- unlist(Map(function(set, rank) set[order(table$estimate[set])][rank], sets, ranks))
  plot_bands(
    unlist(ranks),
    table[rows, ],
    groups[rows],
    defaults,
    ...,
    reference = reference,
    pch = NA
  )
}
