#' Run a fit's chains for longer
#'
#' Each chain goes on from the state in which it ended, also after [base::readRDS()]. The result is
#' a valid longer run, though not the same draws as one long run from the start.
#'
#' @param fit A fit from [bart()] that kept its trees.
#' @param ndpost Whole number of further sweeps for each chain. They add `ndpost %/% keepevery`
#'   draws.
#' @param discard Logical: count the existing draws as burn-in?
#' @param keepevery Whole number that thins the draws. It can differ from the fit's own only with
#'   `discard = TRUE`, since all draws must be evenly spaced.
#' @inheritParams bart
#' @param ... Must be empty.
#' @return The fit, with its new draws.
#' @examples
#' set.seed(1)
#' fit <- bart(mpg ~ ., mtcars, ndpost = 200)
#' bart_extend(fit, 400)
#' bart_extend(fit, 400, discard = TRUE)
#' @export
bart_extend <- function(
  fit,
  ndpost = 1000,
  discard = FALSE,
  keepevery = NULL,
  nthread = NULL,
  verbose = TRUE,
  ...
) {
  check_dots_empty(...)
  fit <- check_fit(fit)
  stored_trees(fit)
  discard <- check_flag(discard)
  run <- check_extension(fit, ndpost, keepevery %||% fit$settings$keepevery, discard)
  fit$settings[c("nthread", "verbose")] <- list(check_threads(nthread), check_flag(verbose))
  settings <- extend_settings(fit$settings, run, discard)
  keep <- choose_kept_fits(fit, settings$draws)

  plans <- Map(
    function(plan, chain, draw) c(plan, list(start = c(chain$state, draw = draw))),
    plan_chains(run),
    fit$chains,
    cumsum(tabulate(fit$chain))
  )
  more <- sample_chains(fit, model_data(fit), plans, keep[["train"]] && discard)
  check_same_layout(fit$trees, more$layout)
  join <- if (discard) function(old, new) discard_draws(old, new, fit$settings) else append_draws
  more$chains <- Map(join, chains_with_trees(fit), more$chains)
  fit$settings <- settings
  add_fits(add_chains(fit, more), keep, more$fits)
}

check_extension <- function(fit, ndpost, keepevery, discard) {
  chains <- length(fit$chains)
  run <- check_run(ndpost, 0, keepevery, chains)
  if (run$nchain < chains) {
    abort(
      "{.arg ndpost} must be at least {chains * run$keepevery}, so that each chain adds a draw."
    )
  }
  if (!discard && run$keepevery != fit$settings$keepevery) {
    abort("{.arg keepevery} can change only with {.code discard = TRUE}.")
  }
  if (!discard) {
    check_run(fit$settings$ndpost + run$ndpost, 0, keepevery, chains)
  }
  run
}

# Leaves are stored as multiples of a step, which old and new draws must share.
check_same_layout <- function(trees, layout) {
  steps <- function(of) readBin(of$steps, "double", length(of$steps))
  if (!isTRUE(all.equal(steps(layout), steps(trees), scale = steps(trees)[[1]]))) {
    abort(
      "This fit's trees are on another scale than this version of rustbart would give its data.",
      i = "It can still predict. To run longer, fit the model again."
    )
  }
}

extend_settings <- function(settings, run, discard) {
  if (discard) {
    return(replace(settings, names(run), run))
  }
  settings$ndpost <- settings$ndpost + run$ndpost
  settings$draws <- settings$draws + run$draws
  settings
}

# Undoes the way that `add_chains()` stores the segments apart.
chains_with_trees <- function(fit) {
  owner <- rep(seq_along(fit$chains), vapply(fit$chains, `[[`, 0L, "segments"))
  Map(
    function(chain, segments) replace(chain, "segments", list(segments)),
    fit$chains,
    split(fit$trees$segments, owner)
  )
}

append_draws <- function(old, new) {
  joined <- c("segments", "trace", "parameters", "family")
  old[joined] <- Map(c, old[joined], new[joined])
  summed <- c("proposed", "accepted")
  old[summed] <- Map(`+`, old[summed], new[summed])
  replace(old, "state", new["state"])
}

# The burn-in trace has a value for each sweep, so a sweep that was thinned away becomes NA.
discard_draws <- function(old, new, settings) {
  kept <- ceiling(seq_along(old$trace) * as.double(settings$ndpost) / length(old$trace))
  new$burn_in <- c(old$burn_in, replace(rep(NA, settings$ndpost), kept, old$trace))
  new
}
