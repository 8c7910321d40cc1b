# Held-out RMSE on real tables, relative to the RMSE of dbarts that comes with them.
# Usage: Rscript bench/accuracy-tables.R <folder with regression.rds> [seeds] [call ...]
#
# The file is a list of tables. Each has `x`, `y`, the held-out rows of each split in `tests`, and
# the RMSE over those rows of `dbarts` and of `lightgbm`.
source("bench/timing.R")

calls <- list(
  bart = function(...) rustbart::bart(...),
  smooth = function(...) rustbart::bart(..., smooth = TRUE),
  bart_cv = function(...) rustbart::bart_cv(...)
)

# The relative RMSE of one call on one table, and the CPU seconds that it took.
score <- function(table, call, seed) {
  set.seed(seed)
  fit_and_predict <- function(test) {
    fit <- call(table$x[-test, ], table$y[-test], verbose = FALSE, nthread = 1)
    predict(fit, table$x[test, ], new.levels = "missing", nthread = 1)
  }
  time <- system.time(predicted <- suppressMessages(lapply(table$tests, fit_and_predict)))
  c(rmse(unlist(predicted), table$y[unlist(table$tests)]) / table$dbarts, sum(time[1:2]))
}

geometric_mean <- function(ratios) exp(mean(log(ratios)))

arguments <- commandArgs(trailingOnly = TRUE)
tables <- readRDS(file.path(arguments[[1]], "regression.rds"))
seeds <- seq_len(if (length(arguments) > 1) as.integer(arguments[[2]]) else 3)
# Settings were chosen on the odd tables.
odd <- seq_along(tables) %% 2 == 1
halves <- list(all = TRUE, odd = odd, even = !odd)

for (name in if (length(arguments) > 2) arguments[-(1:2)] else names(calls)) {
  scores <- sapply(
    seeds,
    function(seed) sapply(tables, score, calls[[name]], seed),
    simplify = "array"
  )
  by_seed <- matrix(scores[1, , ], length(tables), dimnames = list(names(tables), NULL))
  ratios <- apply(by_seed, 1, geometric_mean)
  cat(sprintf("\n%s: %.0f CPU seconds a seed\n", name, sum(scores[2, , ]) / length(seeds)))
  print(round(ratios, 3))
  print(round(
    sapply(halves, function(half) {
      c(
        mean = geometric_mean(ratios[half]),
        median = median(ratios[half]),
        worst = max(ratios[half])
      )
    }),
    3
  ))
  cat("Each seed:", round(apply(by_seed, 2, geometric_mean), 3), "\n")
}
