# Joins and thins the records of single chains.

# Undoes the way that `add_chains()` stores the segments apart.
chains_with_trees <- function(fit) {
  # The core checks the trees before any of them is taken apart and sealed anew.
  run_core(rust_verify, list(trees = fit$trees))
  owner <- rep(seq_along(fit$chains), vapply(fit$chains, `[[`, 0L, "segments"))
  Map(
    function(chain, segments) replace(chain, "segments", list(segments)),
    fit$chains,
    split(fit$trees$segments, owner)
  )
}

# The fields that hold the same count of numbers for each draw.
by_draw_fields <- c("trace", "parameters", "family")

append_draws <- function(old, new) {
  joined <- c("segments", by_draw_fields)
  old[joined] <- Map(c, old[joined], new[joined])
  summed <- c("proposed", "accepted")
  old[summed] <- Map(`+`, old[summed], new[summed])
  replace(old, "state", new["state"])
}

# `count` of `total` places, evenly spaced and ending with the last.
spaced_to_last <- function(total, count) {
  as.integer(ceiling(seq_len(count) * as.double(total) / count))
}

thin_chain <- function(chain, count) {
  total <- length(chain$trace)
  if (count == total) {
    return(chain)
  }
  kept <- spaced_to_last(total, count)
  chain[by_draw_fields] <- lapply(chain[by_draw_fields], function(values) {
    c(matrix(values, ncol = total)[, kept])
  })
  chain$segments <- run_core(rust_thin, list(segments = chain$segments, which_draws = kept))
  chain
}

# The burn-in trace has a value for each of the `sweeps`, so one that was thinned away becomes NA.
discard_draws <- function(old, new, sweeps) {
  discarded <- replace(rep(NA, sweeps), spaced_to_last(sweeps, length(old$trace)), old$trace)
  replace(new, "burn_in", list(c(old$burn_in, discarded, new$burn_in)))
}
