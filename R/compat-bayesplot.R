# Posterior predictive checks and plots of the chains, through bayesplot.

#' @rdname rustbart-ecosystem
#' @exportS3Method bayesplot::pp_check
pp_check.rustbart <- function(object, type = NULL, ndraws = NULL, ...) {
  type <- check_choice(
    type %||% if (object$family == "probit") "bars" else "dens_overlay",
    sub("^ppc_", "", bayesplot::available_ppc()),
    "type"
  )
  ndraws <- ndraws %||% min(legible_draws(type), length(object$chain))
  rows <- weighted_rows(object)
  replicates <- posterior_predict.rustbart(object, ndraws = ndraws)[, rows, drop = FALSE]
  getExportedValue("bayesplot", paste0("ppc_", type))(object$y[rows], replicates, ...)
}

# How many replicates a type of plot can show. Those that summarise them take any number.
legible_draws <- function(type) {
  overlaid <- c("dens_overlay", "ecdf_overlay", "km_overlay")
  apart <- c("boxplot", "dens", "dots", "freqpoly", "hist", "scatter")
  errors <- c("error_binned", "error_hist", "error_scatter")
  type <- sub("_grouped$", "", type)
  if (type %in% overlaid) {
    50
  } else if (type %in% c(apart, errors)) {
    8
  } else {
    Inf
  }
}

# bayesplot's mcmc_ functions call as.array() on a model.
#' @rdname rustbart-ecosystem
#' @export
as.array.rustbart <- function(x, ...) {
  unclass(posterior::as_draws(x, ...))
}

#' @rawNamespace S3method(as.array, rustbart_linear, as.array.rustbart)
#' S3method(bayesplot::pp_check, rustbart_linear, pp_check.rustbart)
NULL
