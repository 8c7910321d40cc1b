# Held-out RMSE of bart_cv() on six large tables, relative to tuned LightGBM.
# Usage: Rscript bench/accuracy-large.R <folder> [tables]
#
# The folder holds power-plant, kin8nm and protein-tertiary-structure, each as data/data.txt with
# the response last.
source("bench/timing.R")

arguments <- commandArgs(trailingOnly = TRUE)

from_file <- function(name) {
  table <- read.table(file.path(arguments[[1]], name, "data", "data.txt"))
  list(x = table[-ncol(table)], y = table[[ncol(table)]])
}

from_package <- function(table, response, without = NULL) {
  table <- droplevels(as.data.frame(table))
  list(x = table[setdiff(names(table), c(response, without))], y = table[[response]])
}

tables <- list(
  power = from_file("power-plant"),
  kin8nm = from_file("kin8nm"),
  protein = from_file("protein-tertiary-structure"),
  diamonds = from_package(ggplot2::diamonds, "price"),
  hotel_rates = from_package(modeldata::hotel_rates, "avg_price_per_room"),
  Bikeshare = from_package(ISLR2::Bikeshare, "bikers", c("casual", "registered"))
)

# The size of the trees and the number of rounds are chosen on a fifth of the training rows.
tuned_lightgbm <- function(x, y, test) {
  factors <- which(vapply(x, function(column) is.factor(column) && !is.ordered(column), NA))
  x <- data.matrix(x)
  rows <- function(at) {
    lightgbm::lgb.Dataset(
      x[at, ],
      label = y[at],
      categorical_feature = if (length(factors)) factors
    )
  }
  train <- function(leaves, ...) {
    settings <- list(objective = "regression", learning_rate = 0.05, num_leaves = leaves)
    lightgbm::lgb.train(c(settings, num_threads = 1), ..., verbose = -1)
  }
  training <- seq_along(y)[-test]
  inner <- sample(training, length(training) %/% 5)
  sizes <- c(7, 31, 127)
  tried <- lapply(sizes, function(leaves) {
    valids <- list(inner = rows(inner))
    train(leaves, rows(setdiff(training, inner)), 2000, valids, early_stopping_rounds = 50)
  })
  best <- which.min(vapply(tried, `[[`, 0, "best_score"))
  predict(train(sizes[[best]], rows(training), tried[[best]]$best_iter), x[test, ])
}

ratios <- vapply(
  if (length(arguments) > 1) arguments[-1] else names(tables),
  function(name) {
    set.seed(1)
    x <- tables[[name]]$x
    y <- as.double(tables[[name]]$y)
    test <- sample(length(y), 2000)
    given <- list(x[-test, ], y[-test], family = "gaussian", nthread = 1, verbose = FALSE)
    time <- system.time(tuned <- suppressMessages(do.call(rustbart::bart_cv, given)))
    ours <- rmse(suppressMessages(predict(tuned, x[test, ], new.levels = "missing")), y[test])
    ratio <- ours / rmse(tuned_lightgbm(x, y, test), y[test])
    best <- paste(names(tuned$best), "=", tuned$best)
    cat(name, round(ratio, 3), round(sum(time[1:2])), "CPU seconds", best, "\n")
    ratio
  },
  0
)
cat("Geometric mean:", round(exp(mean(log(ratios))), 3), "\n")
