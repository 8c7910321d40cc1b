# Hands the chains to coda.

#' @rdname rustbart-ecosystem
#' @exportS3Method coda::as.mcmc.list
as.mcmc.list.rustbart <- function(x, ...) {
  chains <- unname(asplit(as.array.rustbart(x, ...), 2))
  sweeps <- kept_sweeps(x)
  coda::mcmc.list(lapply(chains, coda::mcmc, start = sweeps$start, thin = sweeps$thin))
}

#' @rdname rustbart-ecosystem
#' @exportS3Method coda::as.mcmc
as.mcmc.rustbart <- function(x, ...) {
  coda::mcmc(as.matrix.rustbart(x, ...))
}

# The first sweep that a chain kept, and the sweeps between its draws, which coda needs whole. A
# table knows only its draws.
kept_sweeps <- function(x) {
  if (is.data.frame(x)) {
    return(list(start = 1, thin = 1))
  }
  thin <- round(x$settings$ndpost * max(x$chain) / length(x$chain))
  list(start = x$settings$nskip + thin, thin = thin)
}
