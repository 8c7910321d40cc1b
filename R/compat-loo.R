# Approximate leave-one-out cross-validation, through the loo package.

#' @rdname rustbart-ecosystem
#' @exportS3Method loo::loo
loo.rustbart <- function(
  x,
  ...,
  r_eff = NULL,
  save_psis = FALSE,
  cores = getOption("mc.cores", 1),
  is_method = c("psis", "tis", "sis"),
  moment_match = FALSE
) {
  check_dots_empty(...)
  name <- substitute(x)
  x <- open_fit(x)
  if (check_flag(moment_match)) {
    abort(
      "{.arg moment_match} is not available, since it has to move a model's parameters smoothly.",
      i = "Where Pareto k is high, use {.fn bart_cv}."
    )
  }
  rows <- scored_rows(x)
  log_lik <- pointwise_log_lik(x, rows)
  result <- loo::loo(
    log_lik,
    r_eff = r_eff %||% relative_efficiency(log_lik, x$chain),
    save_psis = save_psis,
    cores = cores,
    is_method = is_method
  )
  # pareto_k_ids() gives positions in these. loo's table of k leaves out -Inf.
  places <- data_positions(x)[rows]
  count <- NROW(x$y) + length(x$na.action)
  result$diagnostics$pareto_k <- replace(rep(-Inf, count), places, result$diagnostics$pareto_k)
  result$diagnostics$n_eff <- replace(rep(Inf, count), places, result$diagnostics$n_eff)
  label_criterion(result, x, rows, name)
}

#' @rdname rustbart-ecosystem
#' @exportS3Method loo::waic
waic.rustbart <- function(x, ...) {
  check_dots_empty(...)
  name <- substitute(x)
  x <- open_fit(x)
  rows <- scored_rows(x)
  label_criterion(loo::waic(pointwise_log_lik(x, rows)), x, rows, name)
}

# loo keeps several matrices of the size of the log likelihood.
scored_rows <- function(object) counted_rows(object, 64 * length(object$chain))

# The copies of a row are left out one at a time, and each has its share of the row's likelihood.
pointwise_log_lik <- function(object, rows) {
  sweep(unname(log_lik.rustbart(object)[, rows, drop = FALSE]), 2, tabulate(rows)[rows], "/")
}

relative_efficiency <- function(log_lik, chain) {
  # Scaling a column leaves its efficiency as it is, and keeps exp() in range.
  likelihood <- exp(sweep(log_lik, 2, apply(log_lik, 2, max)))
  unname(loo::relative_eff(unclass(draws_by_chain(likelihood, chain))))
}

# loo_compare() labels a model by its name, and warns if the hashes of the responses differ.
label_criterion <- function(result, object, rows, name) {
  rownames(result$pointwise) <- data_positions(object)[rows]
  structure(
    result,
    model_name = if (is.name(name)) as.character(name),
    yhash = rlang::hash(unname(take_rows(object$y, rows)))
  )
}

# Where each row of a fit lay in the data, before those with a missing response were left out.
data_positions <- function(object) {
  setdiff(seq_len(NROW(object$y) + length(object$na.action)), object$na.action)
}
