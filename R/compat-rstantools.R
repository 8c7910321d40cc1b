# Draws by rows, for the generics of rstantools.

#' @rdname rustbart-ecosystem
#' @exportS3Method rstantools::posterior_linpred
posterior_linpred.rustbart <- function(
  object,
  transform = FALSE,
  newdata = NULL,
  ndraws = NULL,
  offset = NULL,
  ...
) {
  check_dots_empty(...)
  probit <- check_flag(transform) && object$family == "probit"
  f <- link_draws(object, newdata, spaced_draws(object, ndraws), offset)
  if (probit) replace(f, TRUE, stats::pnorm(f)) else f
}

#' @rdname rustbart-ecosystem
#' @exportS3Method rstantools::posterior_epred
posterior_epred.rustbart <- function(object, newdata = NULL, ndraws = NULL, offset = NULL, ...) {
  check_dots_empty(...)
  posterior_linpred.rustbart(object, TRUE, newdata, ndraws, offset)
}

#' @rdname rustbart-ecosystem
#' @exportS3Method rstantools::posterior_predict
posterior_predict.rustbart <- function(
  object,
  newdata = NULL,
  ndraws = NULL,
  offset = NULL,
  weights = NULL,
  ...
) {
  check_dots_empty(...)
  draws <- spaced_draws(object, ndraws)
  f <- link_draws(object, newdata, draws, offset)
  draw_responses(object, f, draws, row_weights(object, weights, newdata, ncol(f)))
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

# Even spacing draws on every chain, and picks the same draws in each of these methods.
spaced_draws <- function(object, ndraws) {
  check_draws(object)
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

#' @rawNamespace S3method(rstantools::log_lik, rustbart_linear, log_lik.rustbart)
#' S3method(rstantools::posterior_epred, rustbart_linear, posterior_epred.rustbart)
#' S3method(rstantools::posterior_linpred, rustbart_linear, posterior_linpred.rustbart)
#' S3method(rstantools::posterior_predict, rustbart_linear, posterior_predict.rustbart)
NULL
