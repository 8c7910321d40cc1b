# Accuracy and coverage where the truth is known.
# Usage: Rscript bench/simulations.R coverage | probit | factors | sparse
source("bench/timing.R")
library(rustbart)

covers <- function(interval, truth) mean(interval[, "lwr"] <= truth & truth <= interval[, "upr"])

# A row of averages over seeds for each row of `cases`.
average <- function(cases, seeds, run) {
  rows <- Map(
    function(row, count) {
      rowMeans(sapply(seq_len(count), function(seed) {
        set.seed(seed)
        do.call(run, as.list(cases[row, , drop = FALSE]))
      }))
    },
    seq_len(nrow(cases)),
    seeds
  )
  print(cbind(cases, round(do.call(rbind, rows), 3)))
}

# Default fits to Friedman's function: 90% intervals for f, and RMSE against f, at new points.
coverage <- function() {
  average(data.frame(n = 10^(2:5)), c(40, 10, 3, 2), function(n) {
    train <- friedman(n)
    test <- friedman(1000)
    fit <- bart(train$x, train$y, verbose = FALSE, keeptrainfits = FALSE)
    ours <- predict(fit, test$x, interval = "credible", level = 0.9)
    peer <- dbarts::bart(train$x, train$y, test$x, verbose = FALSE, keeptrainfits = FALSE)
    c(
      coverage = covers(ours, test$f),
      rmse = rmse(ours[, "fit"], test$f),
      dbarts = rmse(peer$yhat.test.mean, test$f)
    )
  })
}

# Coverage of 90% intervals for the probability, with k fixed and learned. `signal` is the standard
# deviation of f on the probit scale.
probit <- function() {
  average(expand.grid(signal = c(0.25, 1, 4), n = c(200, 2000)), 5, function(signal, n) {
    train <- friedman(n)
    test <- friedman(1000)
    probability <- function(f) pnorm(signal * (f - 14.4) / 4.9)
    y <- runif(n) < probability(train$f)
    unlist(lapply(list(fixed = 2, learned = NA), function(k) {
      p <- predict(
        bart(train$x, y, k = k, verbose = FALSE),
        test$x,
        interval = "credible",
        level = 0.9
      )
      c(coverage = covers(p, probability(test$f)), rmse = rmse(p[, "fit"], probability(test$f)))
    }))
  })
}

# RMSE with dummies and with subsets, for a factor beside five numeric predictors. Its effects are
# normal, or are zero but for a tenth of the levels; half of each effect scales with x4.
factors <- function() {
  cases <- expand.grid(levels = c(4, 8, 16, 32, 100, 500), few = c(FALSE, TRUE))
  average(cases, 3, function(levels, few) {
    data <- friedman(3000, p = 5)
    effects <- if (few) 6 * (seq_len(levels) <= ceiling(levels / 10)) else rnorm(levels, sd = 2)
    group <- sample(levels, 3000, replace = TRUE)
    added <- effects[group] * (0.5 + data$x[, 4])
    x <- data.frame(data$x, group = factor(group, seq_len(levels)))
    sapply(c("dummies", "subsets"), function(factors) {
      fit <- bart(x[1:2000, ], (data$y + added)[1:2000], factors = factors, verbose = FALSE)
      rmse(predict(fit, x[-(1:2000), ]), (data$f + added)[-(1:2000)])
    })
  })
}

# RMSE on Friedman's function with 100 predictors, each package at its defaults.
sparse <- function() {
  average(data.frame(n = c(100, 1000)), c(8, 3), function(n) {
    train <- friedman(n, 100)
    test <- friedman(1000, 100)
    ours <- function(sparse) {
      rmse(predict(bart(train$x, train$y, sparse = sparse, verbose = FALSE), test$x), test$f)
    }
    capture.output(peer <- BART::wbart(train$x, train$y, test$x, sparse = TRUE))
    c(sparse = ours(TRUE), plain = ours(FALSE), wbart = rmse(peer$yhat.test.mean, test$f))
  })
}

invisible(do.call(commandArgs(trailingOnly = TRUE), list()))
