# The option `smooth`: soft splits in the model's forest.

is_smooth <- function(model) isTRUE(model$settings[["smooth"]])

# Values for the settings that are left NULL. A soft tree does the work of several hard ones, so
# more than these few would only add noise, until the rows can support the detail.
smooth_defaults <- function(settings, rows) {
  if (isTRUE(settings[["smooth"]])) {
    ntree <- as.integer(min(max(round(1.5 * sqrt(rows)), 50), 100))
    list(ntree = ntree, k = NA, power = NA, base = NA, sparse = TRUE)
  }
}

report_smooth <- function(fit) {
  if (is_smooth(fit)) "Splits on numbers are soft"
}

# For bart_trees(): the width of each of `trees` in the draw beside it, if the first term is soft.
tree_widths <- function(stored, draws, trees) {
  if (identical(stored$terms[[1]]$name, "soft")) {
    read <- unique(draws)
    widths <- run_core(rust_numbers, list(trees = stored, which_draws = read, nthread = 1))
    list(width = signif(matrix(widths, ncol = length(read))[cbind(trees, match(draws, read))], 6))
  }
}

# Under either option the spread of f(x) differs from row to row, and has no closed form.
refuse_smooth_prior <- function(settings) {
  given <- c(smooth = isTRUE(settings[["smooth"]]), linear = !isFALSE(settings[["linear"]]))
  if (any(given)) {
    abort(
      "{.fn bart_prior} cannot give the prior on f(x) with {.arg {names(given)[given]}}.",
      i = "For the rest of the prior, add {.code smooth = FALSE, linear = FALSE}."
    )
  }
}
