# Hands the chains to coda.

#' @rdname rustbart-ecosystem
#' @exportS3Method coda::as.mcmc.list
as.mcmc.list.rustbart <- function(x, ...) {
  coda::mcmc.list(lapply(unname(asplit(as.array.rustbart(x, ...), 2)), coda::mcmc))
}

#' @rdname rustbart-ecosystem
#' @exportS3Method coda::as.mcmc
as.mcmc.rustbart <- function(x, ...) {
  coda::mcmc(as.matrix(as.mcmc.list.rustbart(x, ...)))
}

#' @rawNamespace S3method(coda::as.mcmc, rustbart_linear, as.mcmc.rustbart)
#' S3method(coda::as.mcmc.list, rustbart_linear, as.mcmc.list.rustbart)
NULL
