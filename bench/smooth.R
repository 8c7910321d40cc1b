# Soft trees on Friedman's function, with 10 predictors and sigma = 1. Times are CPU seconds.
# Usage: Rscript bench/smooth.R coverage | speed | memory
source("bench/timing.R")

fit <- function(...) rustbart::bart(..., nthread = 1, verbose = FALSE)

cpu <- function(call) sum(system.time(call)[1:2])

# With a `jump`, f also steps by that much halfway along the sixth predictor.
simulate_rows <- function(rows, jump = 0) {
  x <- matrix(runif(rows * 10), rows)
  f <- 10 * sin(pi * x[, 1] * x[, 2]) + 20 * (x[, 3] - 0.5)^2 + 10 * x[, 4] + 5 * x[, 5]
  f <- f + jump * (x[, 6] > 0.5)
  list(x = x, f = f, y = f + rnorm(rows))
}

coverage <- function() {
  sizes <- data.frame(rows = c(200, 1000, 20000), seeds = c(40, 40, 2))
  cases <- cbind(sizes, jump = rep(c(0, 5), each = 3))
  for (case in split(cases, seq_len(nrow(cases)))) {
    found <- vapply(
      100 + seq_len(case$seeds),
      function(seed) {
        set.seed(seed)
        train <- simulate_rows(case$rows, case$jump)
        new <- simulate_rows(1000, case$jump)
        soft <- fit(train$x, train$y, smooth = TRUE, keeptrainfits = FALSE)
        ends <- predict(soft, new$x, interval = "credible", level = 0.9, nthread = 1)
        c(rmse(ends[, "fit"], new$f), mean(ends[, "lwr"] <= new$f & new$f <= ends[, "upr"]))
      },
      c(rmse = 0, coverage = 0)
    )
    errors <- apply(found, 1, sd) / sqrt(case$seeds)
    print(round(c(unlist(case), rowMeans(found), se = errors), 3))
  }
}

# Trees grow as a chain runs, so both packages are timed over the same sweeps, 21 to 120.
# Ours are quick enough to need many chains. Gives the microseconds of a sweep in each.
time_sweeps <- function(data) {
  ours <- replicate(3e5 / length(data$y), {
    chain <- rustbart::bart_sampler(data$x, data$y, smooth = TRUE, linear = FALSE, ntree = 20)
    chain$step(20)
    sum(system.time(chain$step(100), gcFirst = FALSE)[1:2])
  })
  priors <- SoftBart::Hypers(data$x, data$y, num_tree = 20, sigma_hat = 1)
  forest <- SoftBart::MakeForest(priors, SoftBart::Opts(), warn = FALSE)
  scaled <- (data$y - min(data$y)) / diff(range(data$y)) - 0.5
  sweeps <- function(count) capture.output(forest$do_gibbs(data$x, scaled, data$x[1:2, ], count))
  sweeps(20)
  1e4 * c(ours = mean(ours), peer = cpu(sweeps(100)))
}

speed <- function() {
  for (rows in c(1000, 10000)) {
    set.seed(1)
    data <- simulate_rows(rows)
    times <- replicate(5, time_sweeps(data))
    ratios <- round(sort(times["peer", ] / times["ours", ]))
    cat(rows, "rows, microseconds a sweep:", round(apply(times, 1, median)), "ratios", ratios, "\n")
  }
  plain_time <- cpu(plain <- fit(data$x, data$y))
  soft_time <- cpu(soft <- fit(data$x, data$y, smooth = TRUE))
  cat("Default call, plain and smooth:", plain_time, soft_time, "\n")
  draws_time <- function(fit) cpu(predict(fit, data$x, interval = "credible", nthread = 1))
  cat("Intervals at those rows:", draws_time(plain), draws_time(soft), "\n")
}

# Run it under a program that reports the peak, such as GNU time.
memory <- function() {
  set.seed(1)
  data <- simulate_rows(1e6)
  rustbart::bart(
    data$x,
    data$y,
    smooth = TRUE,
    nskip = 4,
    ndpost = 4,
    nthread = 4,
    keeptrainfits = FALSE
  )
}

invisible(do.call(commandArgs(trailingOnly = TRUE)[[1]], list()))
