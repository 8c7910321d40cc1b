# Effective samples of f(x) per second, beside dbarts: eight chains of equal length on one thread,
# and the median over 100 new points of posterior's bulk ESS.
source("bench/timing.R")

chains <- 8
for (size in list(
  c(n = 1000, nskip = 500, ndpost = 2000),
  c(n = 1e4, nskip = 500, ndpost = 1000)
)) {
  set.seed(1)
  train <- friedman(size[["n"]])
  test <- friedman(100)$x
  rate <- function(fitter, ...) {
    run <- function(chain) {
      fitter(
        train$x,
        train$y,
        test,
        nskip = size[["nskip"]],
        ndpost = size[["ndpost"]],
        keeptrainfits = FALSE,
        verbose = FALSE,
        nchain = 1,
        nthread = 1
      )$yhat.test
    }
    time <- system.time(draws <- sapply(seq_len(chains), run, simplify = "array"))[["elapsed"]]
    ess <- median(apply(draws, 2, posterior::ess_bulk))
    c(ess = ess, seconds = time, rate = ess / time)
  }
  rates <- rbind(rustbart = rate(rustbart::bart), dbarts = rate(dbarts::bart))
  cat(sprintf("n = %d: %.1f times\n", size[["n"]], rates[1, "rate"] / rates[2, "rate"]))
  print(round(rates, 2))
}
