# Approximate leave-one-out cross-validation, through the loo package.

#' @rdname rustbart-ecosystem
#' @exportS3Method loo::loo
loo.rustbart <- function(x, ...) {
  # loo keeps several matrices of the size of the log likelihood.
  check_memory(
    64 * length(x$chain) * length(x$y),
    "Leave-one-out cross-validation",
    "Keep fewer draws, or use {.fn bart_cv}."
  )
  rows <- weighted_rows(x)
  log_lik <- log_lik.rustbart(x)[, rows, drop = FALSE]
  # Scaling a column leaves its efficiency as it is, and keeps exp() in range.
  likelihood <- exp(sweep(log_lik, 2, apply(log_lik, 2, max)))
  r_eff <- loo::relative_eff(unclass(draws_by_chain(likelihood, x$chain)))
  name <- substitute(x)
  # loo_compare() labels a model by its name, and warns if the hashes of the responses differ.
  structure(
    loo::loo(log_lik, r_eff = unname(r_eff), ...),
    model_name = if (is.name(name)) as.character(name),
    yhash = rlang::hash(x$y[rows])
  )
}

#' @rawNamespace S3method(loo::loo, rustbart_linear, loo.rustbart)
NULL
