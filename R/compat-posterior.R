# Hands draws to the posterior package.

# Turns a draws by variables matrix, whose rows come from `chain`, into a `draws_array` of
# iterations by chains by variables. Chains are trimmed to the shortest.
draws_by_chain <- function(draws, chain) {
  rows <- split(seq_along(chain), chain)
  shortest <- min(lengths(rows))
  kept <- unlist(lapply(rows, utils::head, shortest), use.names = FALSE)
  shape <- c(shortest, length(rows), ncol(draws))
  posterior::as_draws_array(array(draws[kept, ], shape, list(NULL, NULL, colnames(draws))))
}

#' Draws for the posterior package
#'
#' Gives the draws behind a fit, a table of scenarios or a contrast, by chain. The other formats and
#' summaries of posterior, and the plots of bayesplot, work from these.
#'
#' @param x A fit from [bart()], or a table from [bart_scenarios()] or [bart_contrast()], whose rows
#'   may have been selected or sorted.
#' @param rows Vector of whole numbers, the training rows at which to give f(x). The default is the
#'   20 rows that [summary.bart()] checks.
#' @param ... Must be empty.
#' @return A [posterior::draws_array] of iterations by chains by variables, with the chains trimmed
#'   to the shortest. A fit gives `sigma` for regression and `mean_f`, the average of f(x) over the
#'   training rows, for probit; `k` if it was sampled; and `f[i]` on the link scale for each row i.
#'   A table gives a variable for each of its rows.
#' @examples
#' set.seed(1)
#' fit <- bart(mpg ~ wt + am, mtcars)
#' dim(posterior::as_draws(fit, rows = 1:3))
#' posterior::summarise_draws(bart_contrast(fit, list(am = 0:1)), "mean", "mcse_mean")
#' @exportS3Method posterior::as_draws
as_draws.rustbart <- function(x, rows = NULL, ...) {
  check_dots_empty(...)
  check_draws(x)
  rows <- if (is.null(rows)) {
    monitored_rows(x)
  } else {
    unique(check_positions(rows, length(x$y), "rows"))
  }
  f <- if (length(rows) > 0) {
    structure(training_draws(x, rows), dimnames = list(NULL, sprintf("f[%d]", rows)))
  }
  mean_f <- if (x$family == "probit") unlist(lapply(x$chains, `[[`, "trace"))
  draws_by_chain(cbind(sigma = x[["sigma"]], mean_f, k = x[["k"]], f), x$chain)
}

# Rows spread over the training data, or none if the fit cannot give their draws.
monitored_rows <- function(fit, count = 20) {
  if (fit$settings$keeptrees || !is.null(fit[["yhat.train"]])) {
    evenly_spaced(weighted_rows(fit), count)
  }
}

#' @rdname as_draws.rustbart
#' @exportS3Method posterior::as_draws
as_draws.rustbart_scenarios <- function(x, ...) {
  check_dots_empty(...)
  about <- table_about(x)
  if (is.null(about$draws)) {
    abort(
      "This table has no draws, since they would have passed {format_bytes(limits$fit_bytes)}.",
      i = "Give {.arg newdata} with the rows that you need."
    )
  }
  key <- function(table) do.call(paste, unname(as.list(table)[names(about$first)]))
  positions <- match(key(x), key(about$first))
  if (anyNA(positions)) {
    abort("Rows of this table have been changed or added, so their draws are not known.")
  }
  draws <- about$draws[, positions, drop = FALSE]
  colnames(draws) <- make.unique(label_rows(x, about))
  draws_by_chain(draws, about$chain)
}

# posterior's own method would read the table's rows as draws.
#' @exportS3Method posterior::as_draws_df
as_draws_df.rustbart_scenarios <- function(x, ...) {
  posterior::as_draws_df(as_draws.rustbart_scenarios(x, ...))
}
