# Hands draws to the posterior package.

# A `draws_array` of a draws by variables matrix, whose rows come from `chain`.
draws_by_chain <- function(draws, chain) posterior::as_draws_array(chain_array(draws, chain))

#' Draws for the posterior package
#'
#' Gives the draws behind a fit, a table of scenarios or a contrast, by chain. The other formats and
#' summaries of posterior, and the plots of bayesplot, work from these.
#'
#' @param x A fit from [bart()], or a table from [bart_scenarios()] or [bart_contrast()], whose rows
#'   may have been selected or sorted.
#' @param rows Vector of whole numbers, the training rows at which to give f(x). The default is the
#'   20 rows that [summary.bart()] checks, but all rows for `as_draws_rvars()`, whose `f` is named
#'   by row. Every format takes it.
#' @param ... Must be empty.
#' @return A [posterior::draws_array] of iterations by chains by variables, with the chains trimmed
#'   to the shortest. A fit gives its `parameters`, such as `sigma` and a sampled `k`, and `f[i]` on
#'   the link scale for each row i, or `f[i,class]`. A family without a `sigma` or a `size` adds
#'   `mean_f`, the average of f(x) over the training rows, without any offset, and for the first
#'   class of a multinomial fit. A table gives a variable for each of its rows.
#' @examples
#' set.seed(1)
#' fit <- bart(mpg ~ wt + am, mtcars)
#' dim(posterior::as_draws(fit, rows = 1:3))
#' posterior::summarise_draws(bart_contrast(fit, list(am = 0:1)), "mean", "mcse_mean")
#' @exportS3Method posterior::as_draws
as_draws.rustbart <- function(x, rows = NULL, ...) {
  check_dots_empty(...)
  x <- open_fit(x)
  rows <- if (is.null(rows)) {
    monitored_rows(x)
  } else {
    unique(check_positions(rows, NROW(x$y), "rows"))
  }
  f <- if (length(rows) > 0) {
    structure(training_draws(x, rows), dimnames = list(NULL, name_link_values(x, rows)))
  }
  mean_f <- if (x$chains[[1]]$traced == "mean_f") chain_traces(x)
  draws_by_chain(cbind(mean_f, x$parameters, f), x$chain)
}

name_link_values <- function(fit, rows) {
  labels <- read_type(fit, "link")$labels
  if (is.null(labels)) {
    return(sprintf("f[%d]", rows))
  }
  sprintf("f[%d,%s]", rep(rows, each = length(labels)), labels)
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
  key <- function(table) do.call(paste, unname(as.list(table)[names(about$first)]))
  positions <- match(key(x), key(about$first))
  if (anyNA(positions)) {
    abort("Rows of this table have been changed or added, so their draws are not known.")
  }
  draws <- table_draws_at(about, positions)
  colnames(draws) <- make.unique(label_rows(x, about))
  draws_by_chain(draws, about$chain)
}

# posterior would take the columns of these tables for draws.
#' @exportS3Method posterior::as_draws
as_draws.rustbart_importance <- function(x, ...) {
  abort(
    "This table holds summaries, and no draws.",
    i = "{.code bart_shap(draws = TRUE)} has each draw's effects, and {.field varcount} its splits."
  )
}

# posterior's default methods drop `rows`, and read a table's rows as draws.
#' @exportS3Method posterior::as_draws_array
as_draws_array.rustbart <- function(x, ...) {
  posterior::as_draws(x, ...)
}

#' @exportS3Method posterior::as_draws_df
as_draws_df.rustbart <- function(x, ...) {
  posterior::as_draws_df(posterior::as_draws(x, ...))
}

#' @exportS3Method posterior::as_draws_list
as_draws_list.rustbart <- function(x, ...) {
  posterior::as_draws_list(posterior::as_draws(x, ...))
}

#' @exportS3Method posterior::as_draws_matrix
as_draws_matrix.rustbart <- function(x, ...) {
  posterior::as_draws_matrix(posterior::as_draws(x, ...))
}

# posterior would fill the rows between those of `f[i]` with NA.
#' @rdname as_draws.rustbart
#' @exportS3Method posterior::as_draws_rvars
as_draws_rvars.rustbart <- function(x, rows = NULL, ...) {
  x <- open_fit(x)
  if (is.null(rows) && length(monitored_rows(x)) > 0) {
    check_memory(32 * length(x$chain) * NROW(x$y), "The draws", "Choose some {.arg rows}.")
    rows <- seq_len(NROW(x$y))
  }
  draws <- as_draws.rustbart(x, rows, ...)
  is_f <- is_f_variable(posterior::variables(draws))
  posterior::variables(draws)[is_f] <- name_link_values(x, seq_along(unique(rows)))
  rvars <- posterior::as_draws_rvars(draws)
  if (any(is_f)) {
    dimnames(rvars$f)[[1]] <- unique(as.integer(rows))
  }
  rvars
}

#' @rdname rustbart-ecosystem
#' @export
as.array.rustbart <- function(x, ...) {
  unclass(posterior::as_draws(x, ...))
}

#' @rdname rustbart-ecosystem
#' @export
as.matrix.rustbart <- function(x, ...) {
  draws <- as.array.rustbart(x, ...)
  matrix(draws, ncol = dim(draws)[[3]], dimnames = list(NULL, dimnames(draws)[[3]]))
}

#' @rdname rustbart-ecosystem
#' @exportS3Method posterior::rhat
rhat.rustbart <- function(x, ...) {
  apply(as.array.rustbart(x, ...), 3, posterior::rhat)
}

#' @exportS3Method posterior::ess_bulk
ess_bulk.rustbart <- function(x, ...) {
  apply(as.array.rustbart(x, ...), 3, posterior::ess_bulk)
}

#' @exportS3Method posterior::ess_tail
ess_tail.rustbart <- function(x, ...) {
  apply(as.array.rustbart(x, ...), 3, posterior::ess_tail)
}
