# Draws by rows, for the generics of rstantools.

#' @rdname rustbart-ecosystem
#' @exportS3Method rstantools::posterior_linpred
posterior_linpred.rustbart <- function(
  object,
  transform = FALSE,
  newdata = NULL,
  ndraws = NULL,
  offset = NULL,
  draws = NULL,
  re.form = NULL,
  ...
) {
  check_dots_empty(...)
  object <- choose_effects(open_fit(object), re.form)
  asked <- read_type(object, if (check_flag(transform)) "response" else "link")
  ask_draws(object, asked, spaced_draws(object, ndraws, draws), other_rows(object, newdata, offset))
}

#' @rdname rustbart-ecosystem
#' @exportS3Method rstantools::posterior_epred
posterior_epred.rustbart <- function(
  object,
  newdata = NULL,
  ndraws = NULL,
  offset = NULL,
  draws = NULL,
  re.form = NULL,
  ...
) {
  check_dots_empty(...)
  posterior_linpred.rustbart(object, TRUE, newdata, ndraws, offset, draws, re.form)
}

#' @rdname rustbart-ecosystem
#' @exportS3Method rstantools::posterior_predict
posterior_predict.rustbart <- function(
  object,
  newdata = NULL,
  ndraws = NULL,
  offset = NULL,
  weights = NULL,
  draws = NULL,
  seed = NULL,
  re.form = NULL,
  ...
) {
  check_dots_empty(...)
  object <- choose_effects(open_fit(object), re.form)
  draws <- spaced_draws(object, ndraws, draws)
  responses <- simulate_with_seed(seed, {
    rows <- other_rows(separate_new_groups(object, random = TRUE), newdata, offset)
    own <- list(weights = draw_weights(object, weights, newdata, rows %||% training_rows(object)))
    ask_draws(object, list(quantity = "random"), draws, rows, own)
  })
  structure(responses, seed = NULL)
}

#' @rdname rustbart-ecosystem
#' @exportS3Method rstantools::log_lik
log_lik.rustbart <- function(
  object,
  newdata = NULL,
  ndraws = NULL,
  offset = NULL,
  weights = NULL,
  y = NULL,
  ...
) {
  check_dots_empty(...)
  object <- open_fit(object)
  draws <- spaced_draws(object, ndraws)
  rows <- other_rows(object, newdata, offset)
  asked <- rows %||% training_rows(object)
  y <- if (is.null(y) && is.null(newdata)) {
    object$y
  } else {
    y <- y %||%
      read_new_response(object, newdata) %||%
      abort("The response cannot be read from {.arg newdata}.", i = "Give it as {.arg y}.")
    encode_response(y, object, nrow(asked$x))
  }
  weights <- row_weights(object, weights, newdata, nrow(asked$x), asked$empty)
  if (has_shares(object)) {
    y <- with_successes(list(y = y, weights = weights))$y
    weights <- 1
  }
  precisions <- family_of(object)$precisions
  own <- list(y = y, weights = if (precisions) weights)
  values <- ask_draws(object, list(quantity = "log_density"), draws, rows, own)
  if (!precisions) {
    values <- values * rep(weights, each = nrow(values))
  }
  replace(values, is.nan(values), NA)
}

#' @rdname rustbart-ecosystem
#' @exportS3Method rstantools::predictive_interval
predictive_interval.rustbart <- function(object, prob = 0.9, newdata = NULL, ...) {
  ends <- interval_ends(check_probability(prob))
  replicates <- posterior_predict.rustbart(object, newdata, ...)
  # rstantools' own method refuses the NA of a row with zero weight.
  ends_of <- function(row) stats::quantile(replicates[, row], ends, na.rm = TRUE)
  t(vapply(seq_len(ncol(replicates)), ends_of, stats::quantile(0, ends)))
}

#' @rdname rustbart-ecosystem
#' @exportS3Method rstantools::posterior_interval
posterior_interval.rustbart <- function(object, prob = 0.9, ...) {
  rstantools::posterior_interval(as.matrix.rustbart(object, ...), check_probability(prob))
}

#' @rdname rustbart-ecosystem
#' @exportS3Method rstantools::bayes_R2
bayes_R2.rustbart <- function(object, ndraws = NULL, ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  observed <- observed_means(object, "R-squared")
  means <- t(posterior_epred.rustbart(object, ndraws = ndraws))
  weights <- row_sizes(object)
  spread <- function(values) {
    colSums(weights * sweep(values, 2, colSums(weights * values) / sum(weights))^2)
  }
  explained <- spread(means)
  explained / (explained + spread(observed - means))
}

# Even spacing draws on every chain, and picks the same draws in each of these methods. `draws` is
# rstanarm's word for `ndraws`.
spaced_draws <- function(object, ndraws, draws = NULL) {
  object <- open_fit(object)
  if (!is.null(ndraws) && !is.null(draws)) {
    abort("{.arg ndraws} and {.arg draws} mean the same, so give only one.")
  }
  ndraws <- ndraws %||% draws
  count <- length(object$chain)
  evenly_spaced(seq_len(count), check_count(ndraws %||% count, max = count, name = "ndraws"))
}

# The rows that are asked about, or NULL for the training rows as they are, which may need no trees.
other_rows <- function(object, newdata, offset) {
  if (!is.null(newdata) || !is.null(offset)) chosen_rows(object, newdata, offset)
}
