#' Run a fit's chains for longer, or add chains
#'
#' Each chain goes on from the state in which it ended, also after `readRDS()`. The
#' result is a valid longer run, though not the same draws as one long run from the start.
#' [summary.bart()] prints the call that a fit needs.
#'
#' @param fit A fit from [bart()] that kept its trees.
#' @param ndpost Whole number of further sweeps for each chain. They add `ndpost %/% keepevery`
#'   draws, or as many as keep the spacing of a fit that was thinned or given chains. The default is
#'   1,000, or 0 if you give `nchain` without `discard`.
#' @param discard Logical: count the existing draws as burn-in?
#' @param keepevery Whole number that thins the draws. It can differ from the fit's own only with
#'   `discard = TRUE`, since all draws must be evenly spaced.
#' @inheritParams bart
#' @param nskip Whole number of further sweeps of burn-in, with `discard = TRUE`.
#' @param nchain Whole number of chains to add. Each starts afresh, runs as long as the others, and
#'   keeps as many draws.
#' @param ndraws Whole number, the most draws to keep in all. Old and new draws are thinned alike,
#'   so that the fit need not grow with its run. `NULL` keeps every draw.
#' @param ... Must be empty.
#' @return The fit, with its new draws.
#' @examples
#' set.seed(1)
#' fit <- bart(mpg ~ ., mtcars, ndpost = 200)
#' bart_extend(fit, 400)
#' bart_extend(fit, 400, discard = TRUE)
#' bart_extend(fit, nchain = 4, ndraws = 200)
#' @export
bart_extend <- function(
  fit,
  ndpost = if (nchain > 0 && !discard) 0 else 1000,
  discard = FALSE,
  keepevery = NULL,
  nthread = NULL,
  verbose = TRUE,
  nskip = 0,
  nchain = 0,
  ndraws = NULL,
  ...
) {
  check_dots_empty(...)
  fit <- check_fit(fit)
  stored_trees(fit)
  check_unedited_rows(fit)
  discard <- check_flag(discard)
  nchain <- check_count(nchain, 0, limits$chains - length(fit$chains))
  run <- check_extension(fit, ndpost, keepevery, nskip, discard, nchain)
  shares <- share_draws(fit, run, ndraws)
  fit$settings[c("nthread", "verbose")] <- list(check_threads(nthread), check_flag(verbose))
  settings <- extend_settings(fit$settings, run, shares)
  keep <- choose_kept_fits(fit, settings$draws)

  plans <- plan_extension(fit, run, shares, settings)
  more <- sample_chains(fit, model_data(fit), plans, keep[["train"]] && discard)
  check_same_layout(fit$trees, more$layout)
  old <- chains_with_trees(fit)
  continued <- seq_along(more$chains) <= length(more$chains) - nchain
  if (discard) {
    old <- Map(discard_draws, old, more$chains[continued], fit$settings$ndpost)
  } else {
    old <- Map(thin_chain, old, shares$kept)
    old <- if (any(continued)) Map(append_draws, old, more$chains[continued]) else old
  }
  more$chains <- c(old, more$chains[!continued])
  fit$settings <- settings
  add_fits(add_chains(fit, more), keep, more$fits)
}

# The checked arguments, and the `draws` that the existing chains would add.
check_extension <- function(fit, ndpost, keepevery, nskip, discard, nchain) {
  own <- fit$settings
  ndpost <- check_count(ndpost, if (nchain > 0 && !discard) 0 else 1, limits$sweeps)
  nskip <- check_count(nskip, 0, limits$sweeps)
  keepevery <- check_count(keepevery %||% own$keepevery, name = "keepevery")
  if (!discard && (keepevery != own$keepevery || nskip > 0)) {
    name <- if (nskip > 0) "nskip" else "keepevery" # nolint: object_usage_linter.
    abort("{.arg {name}} can change only with {.code discard = TRUE}.")
  }
  spacing <- if (discard) keepevery else own[["spacing"]] %||% keepevery
  draws <- min(floor(ndpost / spacing + 1e-9), as.double(ndpost) * length(fit$chains))
  if (ndpost > 0 && draws < length(fit$chains)) {
    least <- ceiling(length(fit$chains) * spacing) # nolint: object_usage_linter.
    abort("{.arg ndpost} must be at least {least}, so that each chain adds a draw.")
  }
  mget(c("ndpost", "nskip", "keepevery", "discard", "nchain", "draws"))
}

# The draws that each existing chain has `kept` and `added`, and those of each `fresh` chain.
share_draws <- function(fit, run, ndraws) {
  chains <- length(fit$chains)
  kept <- if (run$discard) integer(chains) else tabulate(fit$chain)
  added <- even_shares(run$draws, chains)
  totals <- c(kept + added, rep(min(kept + added), run$nchain))
  most <- check_count(ndraws %||% limits$draws, 2 * length(totals), limits$draws, "ndraws")
  if (sum(totals) > most && is.null(ndraws)) {
    abort(
      "The fit would have {format_count(sum(totals))} draws; the limit is {format_count(most)}.",
      i = "Give {.arg ndraws} to run as long and keep fewer."
    )
  }
  thinned <- sum(totals) > most
  if (thinned) {
    totals <- pmin(even_shares(most, length(totals)), totals)
    own <- totals[seq_len(chains)]
    kept <- pmin(round(own * kept / (kept + added)), own - (added > 0), kept)
    added <- own - kept
  }
  list(kept = kept, added = added, fresh = totals[-seq_len(chains)], thinned = thinned)
}

extend_settings <- function(settings, run, shares) {
  if (run$discard) {
    settings$nskip <- settings$nskip + settings$ndpost + run$nskip
    settings[c("ndpost", "keepevery", "spacing")] <- list(0L, run$keepevery, NULL)
  }
  settings$ndpost <- settings$ndpost + run$ndpost
  settings$nchain <- settings$nchain + run$nchain
  settings$draws <- as.integer(sum(shares$kept, shares$added, shares$fresh))
  if (shares$thinned || run$nchain > 0) {
    settings$spacing <- settings$ndpost / settings$draws
  }
  settings
}

# The existing chains, if they run on, and then the fresh ones.
plan_extension <- function(fit, run, shares, settings) {
  run_on <- function(draws, chain, last) {
    c(plan_chain(draws, run), list(start = c(chain$state, draw = last)))
  }
  c(
    if (run$ndpost > 0) Map(run_on, shares$added, fit$chains, cumsum(tabulate(fit$chain))),
    lapply(shares$fresh, plan_chain, settings)
  )
}

# Leaves are stored as multiples of a step, which old and new draws must share.
check_same_layout <- function(trees, layout) {
  old <- read_doubles(trees$steps)
  if (!isTRUE(all.equal(read_doubles(layout$steps) / old, 1 + 0 * old))) {
    abort(
      "This fit's trees are on another scale than this version of rustbart would give its data.",
      i = "It can still predict. To run longer, fit the model again."
    )
  }
}
