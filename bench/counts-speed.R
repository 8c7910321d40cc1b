# The cost of a sweep for counts, hazards and unequal variance, in CPU seconds on one thread.
# Usage: Rscript bench/counts-speed.R [LIBRARY]. With a LIBRARY that holds dbarts 1.0, it also times
# that, BART and stochtree.
library(rustbart)
library(survival)
source("bench/timing.R")
peers <- commandArgs(trailingOnly = TRUE)
.libPaths(c(peers, .libPaths()))
set.seed(1)

n <- 10000
d <- friedman(n)
x <- d$x
f <- (d$f - mean(d$f)) / 7
time <- rweibull(n, 1.5, exp(-f / 1.5))
end <- rexp(n, 0.3)
y <- list(
  gaussian = d$y,
  poisson = rpois(n, 3 * exp(f)),
  negbin = rnbinom(n, size = 3, mu = 3 * exp(f)),
  ph = Surv(pmin(time, end), time < end),
  variance = d$f + 0.4 * 10^x[, 6] * rnorm(n)
)

cpu <- function(code) sum(system.time(code)[c("user.self", "sys.self")])
# The median effective sample size of the columns of `draws`.
ess <- function(draws) median(apply(draws, 2, posterior::ess_basic))

ours <- function(model, nskip, ndpost, keepevery = 1) {
  options <- if (model == "variance") list(variance = TRUE) else list(family = model)
  run <- list(nskip = nskip, ndpost = ndpost, keepevery = keepevery, nchain = 1, nthread = 1)
  do.call(bart, c(list(x, y[[model]], keeptrainfits = FALSE, verbose = FALSE), options, run))
}

# Extending a fit leaves out its start. The models take turns.
fits <- lapply(setNames(nm = names(y)), ours, nskip = 400, ndpost = 200, keepevery = 200)
times <- replicate(5, vapply(fits, function(fit) cpu(bart_extend(fit, 200, verbose = FALSE)), 0))
ratios <- sweep(times, 2, times["gaussian", ], "/")
costs <- cbind(ms = 5 * apply(times, 1, median), t(apply(ratios, 1, quantile, c(0.5, 0, 1))))
print(round(costs, 2))

# Each gives draws of f(x), or of a survival probability, at 20 rows. All have 200 trees.
some <- x[1:20, ]
dbarts_fit <- function(model, sweeps, ...) {
  run <- list(n.trees = 200, n.burn = sweeps, n.samples = sweeps, n.chains = 1, verbose = FALSE)
  do.call(dbarts::bart, c(list(x, y[[model]], storage = "single", ...), run))
}
rivals <- list(
  `negbin dbarts` = function(sweeps) {
    log(dbarts_fit("negbin", sweeps, family = "nbinom")$yhat.train[, 1:20])
  },
  `ph dbarts` = function(sweeps) {
    dbarts_fit("ph", sweeps, family = quote(hazard(breaks = 10)))$yhat.train[, 1:20 * 50]
  },
  `ph BART` = function(sweeps) {
    run <- list(K = 10, ntree = 200, nskip = sweeps, ndpost = sweeps, keepevery = 1)
    data <- list(x, times = y$ph[, 1], delta = y$ph[, 2], x.test = some)
    capture.output(fit <- do.call(BART::surv.bart, c(data, run)))
    fit$yhat.test[, 1:20 * 10 - 5]
  },
  `variance dbarts` = function(sweeps) {
    dbarts_fit("variance", sweeps, variance = TRUE)$yhat.train[, 1:20]
  },
  `variance stochtree` = function(sweeps) {
    run <- list(num_gfr = 0, num_burnin = sweeps, num_mcmc = sweeps)
    trees <- list(
      general_params = list(num_threads = 1),
      variance_forest_params = list(num_trees = 40)
    )
    t(do.call(stochtree::bart, c(list(x, y$variance), run, trees))$y_hat_train[1:20, ])
  }
)
for (name in if (length(peers) > 0) names(rivals)) {
  sweeps <- if (name == "ph BART") 40 else 150
  model <- sub(" .*", "", name)
  theirs <- cpu(draws <- rivals[[name]](sweeps))
  own <- cpu(fit <- ours(model, sweeps, sweeps))
  gain <- ess(predict(fit, some, "link", draws = TRUE)) / ess(draws)
  cat(sprintf(
    "%s: %.0f times in sweeps, %.0f in samples\n",
    name,
    theirs / own,
    gain * theirs / own
  ))
}
