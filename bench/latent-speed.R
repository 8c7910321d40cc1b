# The CPU time of a sweep of 200 trees at 10,000 rows, and the effective draws per second, for the
# families with latents. Usage: Rscript bench/latent-speed.R [library that holds dbarts 1.0]
source("bench/latent-data.R")
peer_library <- commandArgs(trailingOnly = TRUE)
families <- c("gaussian", "aft", "ordinal", "student", "logit", "multinomial")
set.seed(1)
sets <- sapply(families, simulate_outcome, 10000, simplify = FALSE)
cpu <- function(code) sum(system.time(code)[1:2])

# Each fitter gives the draws at 40 rows.
ours <- function(family, burn, draws) {
  d <- sets[[family]]
  run <- list(nskip = burn, ndpost = draws, nchain = 1, nthread = 1, verbose = FALSE)
  fit <- do.call(rustbart::bart, c(alist(d$x, d$y, family = family, keeptrainfits = FALSE), run))
  type <- if (family == "multinomial") "response" else "link"
  predict(fit, d$x[1:40, ], type, draws = TRUE, nthread = 1)
}

dbarts <- function(family, burn, draws) {
  d <- sets[[family]]
  own <- list(family = if (family == "logit") "logistic" else family)
  own$storage <- if (family != "multinomial") "single"
  run <- list(n.burn = burn, n.samples = draws, n.chains = 1, n.threads = 1, n.trees = 200)
  do.call(dbarts::bart, c(alist(d$x, d$y, d$x[1:40, ], verbose = FALSE), own, run))$yhat.test
}

bart_package <- function(family, burn, draws) {
  d <- sets[[family]]
  y <- switch(
    family,
    aft = list(times = d$y[, 1], delta = d$y[, 2]),
    logit = list(y.train = d$y),
    multinomial = list(y.train = as.integer(d$y))
  )
  fitter <- switch(family, aft = BART::abart, logit = BART::lbart, multinomial = BART::mbart)
  run <- list(nskip = burn, ndpost = draws, keepevery = 1, ntree = 200)
  capture.output(do.call(fitter, c(list(x.train = d$x), y, run)))
}

# A run of four sweeps stands for the work before and after sampling.
measure <- function(fitter, family, burn, draws) {
  fixed <- cpu(fitter(family, 2, 2))
  sweep <- (cpu(kept <- fitter(family, burn, draws)) - fixed) / (burn + draws - 4)
  effective <- if (is.numeric(kept)) median(apply(matrix(kept, draws), 2, posterior::ess_basic))
  c(ms = 1000 * sweep, per_second = c(effective, NA)[[1]] / (draws * sweep))
}

# The first calls also load and compile R code.
invisible(lapply(rep(families, 2), ours, 2, 2))
rounds <- replicate(3, sapply(families, \(family) measure(ours, family, 300, 600)))
print(signif(apply(rounds, 1:2, median), 3))
print(signif(apply(t(t(rounds["ms", , ]) / rounds["ms", "gaussian", ]), 1, quantile, 0:2 / 2), 3))
if (length(peer_library) > 0) {
  loadNamespace("dbarts", lib.loc = peer_library)
  print(signif(sapply(families[-1], \(family) measure(dbarts, family, 300, 600)), 3))
  print(signif(sapply(families[c(2, 5, 6)], \(family) measure(bart_package, family, 10, 10)), 3))
}
