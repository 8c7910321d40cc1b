# Coverage of pooled 95% intervals after imputing with BART in mice. A number and a factor are each
# missing at random, more often where `x` is large, and both depend on `x` in a curve.
# Usage: Rscript bench/imputation.R [replicates]
library(rustbart)
replicates <- as.integer(c(commandArgs(TRUE), 200)[[1]])
rows <- 200

chance <- function(x) plogis(4 * (x - 0.5) + sin(6 * x))
curve <- function(x) 2 * x + sin(6 * x)
truth <- c(number = integrate(curve, 0, 1)$value, factor = integrate(chance, 0, 1)$value)

covers <- function(seed) {
  set.seed(seed)
  x <- runif(rows)
  data <- data.frame(x, z = runif(rows), y = curve(x) + rnorm(rows), wet = runif(rows) < chance(x))
  data$wet <- factor(data$wet)
  data$y[runif(rows) < 0.6 * x] <- NA
  data$wet[runif(rows) < 0.6 * x] <- NA
  imputed <- mice::mice(data, m = 5, maxit = 3, method = "rustbart", printFlag = FALSE, nthread = 1)
  fits <- list(with(imputed, lm(y ~ 1)), with(imputed, lm(I(wet == "TRUE") ~ 1)))
  pooled <- do.call(rbind, lapply(fits, function(fit) summary(mice::pool(fit), conf.int = TRUE)))
  pooled$conf.low < truth & truth < pooled$conf.high
}

coverage <- rowMeans(vapply(seq_len(replicates), covers, logical(2)))
print(data.frame(coverage, se = sqrt(coverage * (1 - coverage) / replicates)), digits = 3)
