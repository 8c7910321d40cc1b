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
  ...
) {
  check_dots_empty(...)
  object <- open_fit(object)
  probit <- check_flag(transform) && object$family == "probit"
  f <- link_draws(object, newdata, spaced_draws(object, ndraws, draws), offset)
  if (probit) replace(f, TRUE, stats::pnorm(f)) else f
}

#' @rdname rustbart-ecosystem
#' @exportS3Method rstantools::posterior_epred
posterior_epred.rustbart <- function(
  object,
  newdata = NULL,
  ndraws = NULL,
  offset = NULL,
  draws = NULL,
  ...
) {
  check_dots_empty(...)
  posterior_linpred.rustbart(object, TRUE, newdata, ndraws, offset, draws)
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
  ...
) {
  check_dots_empty(...)
  object <- open_fit(object)
  draws <- spaced_draws(object, ndraws, draws)
  f <- link_draws(object, newdata, draws, offset)
  weights <- row_weights(object, weights, newdata, ncol(f))
  if (!is.null(seed)) {
    check_count(seed, min = -.Machine$integer.max)
  }
  structure(simulate_with_seed(seed, draw_responses(object, f, draws, weights)), seed = NULL)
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
  f <- link_draws(object, newdata, draws, offset)
  y <- if (is.null(y) && is.null(newdata)) {
    object$y
  } else {
    y <- y %||%
      read_new_response(object, newdata) %||%
      abort("The response cannot be read from {.arg newdata}.", i = "Give it as {.arg y}.")
    encode_response(y, object, ncol(f))
  }
  y <- rep(y, each = nrow(f))
  f[] <- if (object$family == "probit") {
    stats::pnorm((2 * y - 1) * f, log.p = TRUE)
  } else {
    weights <- row_weights(object, weights, newdata, ncol(f))
    spread <- outer(object$sigma[draws], sqrt(replace(weights, weights == 0, NA)), `/`)
    stats::dnorm(y, f, spread, log = TRUE)
  }
  f
}

#' @rdname rustbart-ecosystem
#' @exportS3Method rstantools::predictive_interval
predictive_interval.rustbart <- function(object, prob = 0.9, newdata = NULL, ...) {
  ends <- interval_ends(check_probability(prob))
  replicates <- posterior_predict.rustbart(object, newdata, ...)
  # rstantools' own method refuses the NA of a row with zero weight.
  t(apply(replicates, 2, stats::quantile, ends, na.rm = TRUE))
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
  means <- t(posterior_epred.rustbart(object, ndraws = ndraws))
  weights <- object$weights %||% rep(1, length(object$y))
  spread <- function(values) {
    colSums(weights * sweep(values, 2, colSums(weights * values) / sum(weights))^2)
  }
  explained <- spread(means)
  explained / (explained + spread(object$y - means))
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

# The given `draws` of f. The training rows need no trees while the fit has its yhat.train.
link_draws <- function(object, newdata, draws, offset) {
  if (!is.null(newdata) || !is.null(offset)) {
    f <- predict.rustbart(object, newdata, "link", draws = TRUE, offset = offset, verbose = FALSE)
    return(f[draws, , drop = FALSE])
  }
  check_memory(
    32 * length(draws) * length(object$y),
    "The matrix of draws",
    "Lower {.arg ndraws}, or give some of the rows as {.arg newdata}."
  )
  chosen_draws(object, draws)
}
