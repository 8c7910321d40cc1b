#' Which variables matter
#'
#' `bart_importance()` ranks the variables by their effect on the predictions, or by their share of
#' the splits. `bart_interactions()` gives, for each pair of variables, the share of trees in which
#' both split along one path from the root.
#'
#' A variable's effect is the mean absolute value of its column in [bart_shap()]: how far it
#' typically moves a prediction, on the link scale. It is taken over the training rows, or a fixed
#' 1,000 of them, and averaged over the classes if each has its own forest. For the interval, each
#' draw's Shapley values are averaged with the signs of their posterior means. An interval from 0
#' thus says that the draws do not agree on the variable's direction. It is no test: for that, use
#' [bart_select()].
#'
#' Counts of splits do not measure the size of an effect. One split captures a variable with two
#' values, where a curve takes many. Trees that are not needed split at random, so even pure noise
#' keeps a share not far below its `prior`, which is largest for a factor with several dummies.
#'
#' The columns of a factor, or of a term such as `poly(x, 2)`, count for one variable. A term of
#' several variables, such as `I(a * b)`, counts as a variable of its own. Groups and a treatment
#' have an effect, as in [bart_shap()], but no splits. An offset has neither.
#'
#' @inheritParams bart_scenarios
#' @param type String: `"effect"` or `"splits"`. By default, a fit that did not keep its trees gives
#'   splits, with a message.
#' @param x A table from either function, or some of its rows.
#' @param top Whole number of leading rows to plot.
#' @return A data frame, largest first, with the posterior mean `estimate` and the interval from
#'   `lwr` to `upr`.
#'
#' * `bart_importance()` has a row for each `variable`. For splits, `prior` is its share under the
#'   prior. If these differ, the plot marks them with bars.
#' * `bart_interactions()` has a row for each `variable1` and `variable2` that ever meet.
#' @examples
#' set.seed(1)
#' fit <- bart(Ozone ~ ., airquality, ntree = 20)
#' plot(bart_importance(fit))
#' bart_importance(fit, type = "splits")
#' head(bart_interactions(fit), 3)
#' @export
bart_importance <- function(fit, level = 0.95, type = c("effect", "splits"), ..., nthread = NULL) {
  check_dots_empty(...)
  fit <- check_fit(fit)
  level <- check_probability(level)
  if (missing(type) && default_importance(fit) == "splits") {
    inform(
      "The fit did not keep its trees, so these are shares of splits, and not effects.",
      i = "For effects, fit again with {.code keeptrees = TRUE}."
    )
    type <- "splits"
  }
  type <- check_choice(type, c("effect", "splits"))
  table <- if (type == "effect") effect_sizes(fit, level, nthread) else split_shares(fit, level)
  new_table(
    table[order(-table$estimate), ],
    "rustbart_importance",
    list(level = level, type = type)
  )
}

default_importance <- function(fit) if (isFALSE(fit$settings$keeptrees)) "splits" else "effect"

# The training rows that have both weight and trials.
informative_rows <- function(fit) {
  setdiff(weighted_rows(fit), which(family_of(fit)$trials(fit$y) == 0))
}

importance_row_count <- 1000

# The training rows that effects are averaged over, with their `shares`.
importance_rows <- function(fit) {
  numbers <- sample_rows(informative_rows(fit), importance_row_count)
  counts <- rows_stood_for(fit)[numbers] %||% rep(1, length(numbers))
  c(lapply(training_rows(fit), take_rows, numbers), list(shares = counts / sum(counts)))
}

effect_sizes <- function(fit, level, nthread) {
  rows <- importance_rows(fit)
  draws <- ask_shapley(fit, rows, rows, list(output = "size_draws"), nthread)
  data.frame(variable = colnames(draws), lapply(summarise_columns(draws, level), pmax, 0))
}

split_shares <- function(fit, level) {
  variables <- column_variables(fit)
  counts <- t(rowsum(t(fit$varcount), variables))
  data.frame(
    variable = levels(variables),
    summarise_columns(counts / pmax(rowSums(counts), 1), level),
    prior = prior_shares(fit, variables)
  )
}

# The lines of a summary about the leading variables.
describe_importance <- function(table) {
  leading <- utils::head(table, 5)
  listed <- function(values) paste(leading$variable, values, collapse = ", ")
  if (is.null(table[["prior"]])) {
    sizes <- vapply(leading$estimate, format, "", digits = 2)
    return(paste("Largest effects (mean absolute Shapley value):", listed(sizes)))
  }
  c(
    paste("Share of splits, as the fit has no trees:", listed(percent(leading$estimate))),
    paste("  under the prior:", toString(percent(leading$prior)))
  )
}

# A root picks a column by its tickets, or under the sparse prior a predictor uniformly. Columns
# that never split are known to be unusable only while the fit has its grid.
prior_shares <- function(fit, variables) {
  grid <- fit$trees$grid
  weights <- if (is.null(grid)) {
    rep(1, length(variables))
  } else {
    as.double(grid$counts > 0 | grid$flags != 0)
  }
  if (fit$settings$sparse) {
    weights <- weights / pmax(stats::ave(weights, fit$encoding$variable, FUN = sum), 1)
  } else {
    weights <- weights * (fit$encoding[["tickets"]] %||% 1)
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
