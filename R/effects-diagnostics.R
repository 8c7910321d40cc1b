# Measures how well a fit's chains have mixed.

# The fewest draws in a chain from which its halves can be compared.
fewest_draws <- 12

# The rows whose Monte Carlo errors are pooled. Each has an estimate from only a few chains.
pooled_rows <- 200

diagnose_chains <- function(object) {
  diagnose_draws(unclass(as_draws.rustbart(object)))
}

# A row for each variable of `draws`, an array of iterations by chains by variables.
diagnose_draws <- function(draws) {
  measure <- function(diagnostic) {
    if (nrow(draws) < fewest_draws) {
      return(NA_real_)
    }
    # posterior warns when it caps an effective sample size that is above the number of draws.
    unname(suppressWarnings(apply(draws, 3, diagnostic)))
  }
  ess <- measure(posterior::ess_bulk)
  data.frame(
    variable = dimnames(draws)[[3]],
    rhat = measure(posterior::rhat),
    ess = ess,
    error = pmax(1 / sqrt(ess), sqrt(error_shares(draws)$between))
  )
}

is_f_variable <- function(variables) startsWith(variables, "f[")

# For each variable of such an array, the Monte Carlo variance of its mean as a share of its
# posterior variance: from the spread `between` the chains, which is 0 for one chain, and from that
# of batches `within` them. Chains that have settled apart show only in the first.
error_shares <- function(draws) {
  shape <- dim(draws)
  flat <- matrix(draws, ncol = shape[[3]])
  flat <- flat - rep(colMeans(flat), each = nrow(flat))
  # In units of the mean deviation no square overflows.
  flat <- flat / rep(pmax(colMeans(abs(flat)), .Machine$double.xmin), each = nrow(flat))
  variance <- colSums(flat^2) / max(nrow(flat) - 1, 1)
  batches <- min(4, shape[[1]])
  batch <- ceiling(seq_len(shape[[1]]) * batches / shape[[1]])
  means <- rowsum(matrix(flat, shape[[1]]), batch) / tabulate(batch)
  chain_means <- colMeans(matrix(flat, shape[[1]]))
  within <- colSums(matrix(colSums((means - rep(chain_means, each = batches))^2), shape[[2]]))
  between <- colSums(matrix(chain_means^2, shape[[2]]))
  share <- function(squares, count) ifelse(variance > 0, squares / max(count, 1) / variance, 0)
  list(
    between = share(between, shape[[2]] * (shape[[2]] - 1)),
    within = share(within, shape[[2]]^2 * batches * (batches - 1))
  )
}

# Iterations by chains by variables. Chains are trimmed to the shortest.
chain_array <- function(draws, chain) {
  rows <- split(seq_along(chain), chain)
  shortest <- min(lengths(rows))
  kept <- unlist(lapply(rows, utils::head, shortest), use.names = FALSE)
  array(draws[kept, ], c(shortest, length(rows), ncol(draws)), list(NULL, NULL, colnames(draws)))
}

# The Monte Carlo error of f(x) at a typical row as a share of its posterior standard deviation,
# from `between` and from `within` the chains. Without the trees or yhat.train, the trace stands in.
typical_errors <- function(object) {
  rows <- monitored_rows(object, pooled_rows)
  draws <- if (length(rows) > 0) training_draws(object, rows) else cbind(chain_traces(object))
  lapply(error_shares(chain_array(draws, object$chain)), function(shares) sqrt(mean(shares)))
}

chain_traces <- function(object) unlist(lapply(object$chains, `[[`, "trace"))

# Whether the chains' traces were still on their way when draws were kept. A quick drift shows in
# the first tenth of the draws. One that slows as the run grows shows only between the run's second
# half and the quarter before, burn-in included.
is_drifting <- function(object) {
  traces <- lapply(object$chains, `[[`, "trace")
  part <- function(end, share) {
    unlist(lapply(traces, function(x) end(x, ceiling(share * length(x)))))
  }
  late <- part(utils::tail, 0.5)
  spread <- stats::sd(late)
  quick <- abs(mean(part(utils::head, 0.1)) - mean(late)) > 2 * spread
  changes <- vapply(object$chains, late_change, 0, object$settings$ndpost)
  noise <- if (length(changes) > 1) stats::sd(changes) / sqrt(length(changes)) else spread / 2
  isTRUE(quick) || isTRUE(abs(mean(changes)) - 2 * noise > spread)
}

late_change <- function(chain, ndpost) {
  values <- c(chain$burn_in, chain$trace)
  sweeps <- c(
    seq_along(chain$burn_in),
    length(chain$burn_in) + spaced_to_last(ndpost, length(chain$trace))
  )
  shares <- sweeps / max(sweeps)
  mean(values[shares > 0.5], na.rm = TRUE) -
    mean(values[shares > 0.25 & shares <= 0.5], na.rm = TRUE)
}
