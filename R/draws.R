# Hands draws to the posterior package.

# Turns a draws by variables matrix, whose rows come from `chain`, into a `draws_array` of iterations
# by chains by variables. Chains are trimmed to the shortest.
draws_by_chain <- function(draws, chain) {
  rows <- split(seq_along(chain), chain)
  shortest <- min(lengths(rows))
  kept <- unlist(lapply(rows, utils::head, shortest), use.names = FALSE)
  shape <- c(shortest, length(rows), ncol(draws))
  posterior::as_draws_array(array(draws[kept, ], shape, list(NULL, NULL, colnames(draws))))
}
