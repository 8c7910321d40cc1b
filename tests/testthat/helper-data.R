# Friedman's function of five of `p` uniform predictors: `x`, the true `f`, and `y` with noise.
friedman <- function(n, p = 10, sigma = 1) {
  x <- matrix(runif(n * p), n, dimnames = list(NULL, paste0("x", seq_len(p))))
  f <- 10 * sin(pi * x[, 1] * x[, 2]) + 20 * (x[, 3] - 0.5)^2 + 10 * x[, 4] + 5 * x[, 5]
  list(x = x, f = f, y = f + sigma * rnorm(n))
}

# A small, seeded fit.
quick_bart <- function(..., ntree = 20, ndpost = 40, nskip = 20, seed = 1) {
  set.seed(seed)
  bart(..., ntree = ntree, ndpost = ndpost, nskip = nskip, verbose = FALSE)
}
