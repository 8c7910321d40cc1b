# What the rule for wild values does.
# Usage: Rscript bench/wild-values.R <folder with regression.rds>
source("bench/latent-data.R")
tables <- readRDS(file.path(commandArgs(trailingOnly = TRUE)[[1]], "regression.rds"))
ours <- function(...) suppressMessages(rustbart::bart(..., nthread = 1, verbose = FALSE))
picks <- function(x, y) ours(x, y, ntree = 1, ndpost = 1, nskip = 0)$family == "student"

# The error at new rows, over that of a fit to the clean rows.
set.seed(1)
wild <- list(-999, c(-999, 9999, 1e9), rep(140, 3), c(60, 70, -30))
ratios <- replicate(3, {
  d <- simulate_outcome("gaussian", 3000)
  new <- simulate_outcome("gaussian", 2000)
  y <- 14.4 + 4.9 * d$truth + rnorm(3000)
  error <- function(y) sqrt(mean((predict(ours(d$x, y), new$x) - 14.4 - 4.9 * new$truth)^2))
  sapply(wild, \(values) error(replace(y, seq_along(values), values))) / error(y)
})
print(round(`rownames<-`(ratios, sapply(wild, toString)), 2))

costs <- function(x) rlnorm(nrow(x), friedman(x) / 2, 1.5) * rbinom(nrow(x), 1, 0.4)
x <- simulate_outcome("gaussian", 3000)$x
cat(
  "Mean fitted cost over mean cost:",
  replicate(3, with(list(y = costs(x)), mean(fitted(ours(x, y))) / mean(y))),
  "\n"
)

shares <- sapply(c(30, 100, 500), function(n) {
  x <- x[seq_len(n), ]
  normal <- function() 14.4 + 4.9 * friedman(x) + rnorm(n)
  makers <- list(
    normal = normal,
    `log-normal` = \() rlnorm(n, sdlog = 2),
    costs = \() costs(x),
    `one -999` = \() replace(normal(), 1, -999),
    `one 140` = \() replace(normal(), 1, 140)
  )
  sapply(makers, \(make) mean(replicate(100, picks(x, make()))))
})
print(shares)

# A table's fits change only if the rule picks Student-t for some of its training rows.
switched <- sapply(tables, function(table) {
  mean(sapply(table$tests, \(test) picks(table$x[-test, , drop = FALSE], table$y[-test])))
})
cat(length(tables), "tables; switched in these shares of splits:\n")
print(switched[switched > 0])
