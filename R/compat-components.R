# The components that scripts for the BART package and dbarts read from a fit. They are worked out
# when asked for, so no draws are stored twice.

derived_components <- list(
  varcount.mean = function(fit) colMeans(fit$varcount),
  varprob = function(fit) split_probabilities(fit),
  varprob.mean = function(fit) colMeans(split_probabilities(fit)),
  prob.train = function(fit) if (!is.null(fit$classes)) posterior_epred.rustbart(fit),
  prob.train.mean = function(fit) if (!is.null(fit$classes)) unname(fitted_means(fit)),
  prob.test = function(fit) test_probabilities(fit),
  prob.test.mean = function(fit) if (!is.null(draws <- test_probabilities(fit))) colMeans(draws),
  sigma.mean = function(fit) if (!is.null(fit$sigma)) mean(fit$sigma),
  ndpost = function(fit) length(fit$chain),
  n.chains = function(fit) max(fit$chain)
)

# Those that a fit cannot give, with what to do instead.
absent_components <- c(
  treedraws = "Use `predict()` for new rows, and `bart_trees()` to see the trees.",
  LPML = "Use `loo::loo()`, whose `elpd_loo` estimates the same quantity.",
  mu = "`yhat.train` and `predict()` already include the centre.",
  rm.const = "No column is removed.",
  proc.time = "Put the call inside `system.time()`.",
  hostname = "Use `Sys.info()`."
)

#' @export
`$.rustbart` <- function(x, name) {
  value <- .subset2(x, name)
  if (is.null(value)) foreign_component(x, name) %||% .subset2(x, name, exact = FALSE) else value
}

#' @export
`[[.rustbart` <- function(x, i, ...) {
  value <- .subset2(x, i, ...)
  if (is.null(value) && is.character(i) && length(i) == 1) foreign_component(x, i) else value
}

foreign_component <- function(fit, name) {
  if (name %in% names(absent_components)) {
    abort("A rustbart fit has no {.field {name}}.", i = "{absent_components[[name]]}")
  }
  if (name %in% names(derived_components)) derived_components[[name]](open_fit(fit))
}

# Draws by columns. The sparse prior's shares are not recorded, but each is within a few splits of
# the share of its draw's splits.
split_probabilities <- function(fit) {
  counts <- fit$varcount
  if (fit$settings$sparse) {
    counts <- counts + (rowSums(counts) == 0)
    return(counts / rowSums(counts))
  }
  replace(counts, TRUE, rep(prior_shares(fit, seq_len(ncol(counts))), each = nrow(counts)))
}

test_probabilities <- function(fit) {
  if (is.null(fit$classes) || is.null(fit$test)) {
    return(NULL)
  }
  if (!is.null(read_type(fit, "response")$labels)) {
    return(ask_draws(fit, read_type(fit, "response"), seq_along(fit$chain), fit$test))
  }
  f <- fit$yhat.test %||%
    abort(
      "The draws at the test rows were not kept.",
      i = "Use {.code predict(fit, x.test)}, with {.code draws = TRUE} for some of the rows."
    )
  replace(f, TRUE, stats::family(fit)$linkinv(f))
}
