# The weights of rows whose mean response depends on their noise, as that of a log-normal time does.
# Rows carry them as `precisions`, which are checked only if a mean or a curve is asked for.

has_weighted_means <- function(fit) {
  !is.null(fit$weights) && family_of(fit)$precisions && !family_of(fit)$identity
}

needs_weighted_means <- function(fit, asked) {
  asked$quantity %in% c("mean", "survival") && has_weighted_means(fit)
}

# Those of the `count` rows of `newdata`, or NULL if it does not give them.
new_precisions <- function(fit, newdata, count) {
  if (has_weighted_means(fit)) {
    unit <- fit[["units"]][["weights"]]
    try_quietly(check_length(new_weights(fit, newdata), count, TRUE, "weights", unit))
  }
}

# Those of `rows` once the variables `held` are as in `variables`.
held_precisions <- function(fit, rows, variables, held) {
  if (any(held %in% unlist(fit$recipe[["weights"]]$reads))) {
    new_precisions(fit, variables, nrow(rows$x))
  } else {
    rows$precisions
  }
}

# Gives `rows` their `weights`, if what is `asked` depends on them. A row that was left out of the
# fit has the average noise of the others.
with_mean_weights <- function(rows, fit, asked) {
  if (needs_weighted_means(fit, asked)) {
    weights <- rows$weights %||% rows$precisions %||% abort_unknown_weights(fit, argument = FALSE)
    bad <- weights[!(is.finite(weights) & weights >= 0)]
    if (length(bad) > 0) {
      abort("The noise in a row depends on its weight, which is {bad[[1]]} in one of the rows.")
    }
    rows$weights <- replace(weights, weights == 0, 1 / mean(1 / fit$weights[fit$weights > 0]))
  }
  rows
}
