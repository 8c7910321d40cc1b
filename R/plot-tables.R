# Plots of the tables of scenarios, contrasts, importance and interactions.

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

#' @rdname bart_importance
#' @export
plot.rustbart_importance <- function(x, top = 20, ...) {
  # A table that an earlier release saved has no type, and holds splits.
  splits <- !identical(attr(x, "about")$type, "effect")
  about <- table_about(x, c("variable", if (splits) "prior"))
  shown <- utils::head(x, check_count(top))
  uneven <- length(unique(shown$prior[shown$prior > 0])) > 1
  frame <- list(
    xlim = c(0, max(shown$upr, shown$estimate, shown$prior[uneven], 0)),
    xlab = paste0(
      if (splits) "Share of splits, with " else "Mean absolute Shapley value, with ",
      interval_words(about$level),
      if (uneven) " (bar: prior)"
    )
  )
  plot_estimates(shown, shown$variable, frame, ...)
  if (uneven) {
    heights <- rev(seq_len(nrow(shown)))
    graphics::segments(shown$prior, heights - 0.3, shown$prior, heights + 0.3, col = "grey40")
  }
  invisible(x)
}

#' @rdname bart_importance
#' @export
plot.rustbart_interactions <- function(x, top = 20, ...) {
  about <- table_about(x, c("variable1", "variable2"))
  shown <- utils::head(x, check_count(top))
  frame <- list(xlab = paste0("Share of trees, with ", interval_words(about$level)))
  plot_estimates(shown, paste(shown$variable1, "and", shown$variable2), frame, ..., reference = 0)
  invisible(x)
}
