#' Which variables the trees use
#'
#' `bart_importance()` gives each variable's share of all splits. `bart_interactions()` gives, for
#' each pair of variables, the share of trees in which both split along one path from the root.
#'
#' These count splits, and do not measure the size of an effect: use [pdbart()] or [bart_contrast()]
#' for that. Trees that are not needed split at random, so even a variable of pure noise keeps a
#' share not far below its `prior`. Fewer trees, or `sparse = TRUE`, make the variables compete and
#' sharpen the ranking.
#'
#' The columns of a factor, or of a term such as `poly(x, 2)`, count for one variable. A term of
#' several variables, such as `I(a * b)`, counts as a variable of its own.
#'
#' @inheritParams bart_scenarios
#' @param x A table from either function, or some of its rows.
#' @param top Whole number of leading rows to plot.
#' @return A data frame, largest first, with the posterior mean `estimate` and the interval from
#'   `lwr` to `upr`.
#'
#' * `bart_importance()` has a row for each `variable`. `prior` is its share under the prior,
#'   which is larger for a factor with several dummies. If these differ, the plot marks them with
#'   bars.
#' * `bart_interactions()` has a row for each `variable1` and `variable2` that ever meet.
#' @examples
#' set.seed(1)
#' fit <- bart(Ozone ~ ., airquality, ntree = 20)
#' plot(bart_importance(fit))
#' head(bart_interactions(fit), 3)
#' @export
bart_importance <- function(fit, level = 0.95, ...) {
  check_dots_empty(...)
  fit <- check_fit(fit)
  level <- check_probability(level)
  variables <- column_variables(fit)
  counts <- t(rowsum(t(fit$varcount), variables))
  table <- data.frame(
    variable = levels(variables),
    summarise_columns(counts / pmax(rowSums(counts), 1), level),
    prior = prior_shares(fit, variables)
  )
  new_table(table[order(-table$estimate), ], "rustbart_importance", list(level = level))
}

# A root picks a column uniformly, or under the sparse prior a predictor. Columns that never split
# are known to be unusable only while the fit has its grid.
prior_shares <- function(fit, variables) {
  grid <- fit$trees$grid
  weights <- if (is.null(grid)) {
    rep(1, length(variables))
  } else {
    (grid$counts > 0 | grid$flags != 0) + 0
  }
  if (fit$settings$sparse) {
    weights <- weights / pmax(stats::ave(weights, fit$encoding$variable, FUN = sum), 1)
  }
  c(rowsum(weights, variables)) / max(sum(weights), 1)
}

#' @rdname bart_importance
#' @export
bart_interactions <- function(fit, level = 0.95, ...) {
  check_dots_empty(...)
  fit <- check_fit(fit)
  level <- check_probability(level)
  variables <- column_variables(fit)
  args <- list(trees = stored_trees(fit), variables = as.integer(variables), nthread = 1)
  meetings <- run_core(rust_pairs, args)
  meetings <- lapply(meetings, `[`, order(meetings$first, meetings$second, meetings$trees))
  last <- which(diff(c(meetings$first, 0)) != 0 | diff(c(meetings$second, 0)) != 0)
  counts <- summarise_sparse(meetings$trees, last, length(fit$chain), level)
  table <- data.frame(
    variable1 = levels(variables)[meetings$first[last]],
    variable2 = levels(variables)[meetings$second[last]],
    lapply(counts, `/`, fit$settings$ntree)
  )
  new_table(table[order(-table$estimate), ], "rustbart_interactions", list(level = level))
}

# As `summarise_columns()`, for columns of `draws` values that are mostly zero: with many variables,
# a dense matrix of draws by pairs would not fit in memory. `values` holds each column's positive
# values in increasing order, ending at its `last`.
summarise_sparse <- function(values, last, draws, level) {
  sizes <- diff(c(0, last))
  ranked <- function(rank) ifelse(draws - rank < sizes, values[pmax(last - draws + rank, 1)], 0)
  ends <- lapply(1 + (draws - 1) * interval_ends(level), function(rank) {
    as.double(ranked(floor(rank)) + rank %% 1 * (ranked(ceiling(rank)) - ranked(floor(rank))))
  })
  sums <- diff(c(0, cumsum(as.double(values))[last]))
  list(estimate = sums / draws, lwr = ends[[1]], upr = ends[[2]])
}

#' @rdname bart_importance
#' @export
plot.rustbart_importance <- function(x, top = 20, ...) {
  about <- table_about(x, c("variable", "prior"))
  shown <- utils::head(x, check_count(top))
  uneven <- length(unique(shown$prior[shown$prior > 0])) > 1
  frame <- list(
    xlim = c(0, max(shown$upr, shown$estimate, shown$prior[uneven], 0)),
    xlab = paste0(
      "Share of splits, with ",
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
