# The speed of the ridge and the lasso, and the lasso's answers against a sampler in plain R.
# Usage: Rscript bench/linear.R FOLDER, where FOLDER holds diabetes.RData, as distributed with lars.
library(rustbart)
source("bench/timing.R")
load(file.path(commandArgs(trailingOnly = TRUE)[[1]], "diabetes.RData"))
set.seed(1)

# Park and Casella's Gibbs sampler, vectorised, for centred x.
plain_lasso <- function(x, y, prior, ndpost, nskip) {
  p <- ncol(x)
  gram <- crossprod(x)
  xy <- c(crossprod(x, y))
  yy <- sum((y - mean(y))^2)
  diagonal <- seq(1, p^2, p + 1)
  inverse_tau2 <- rep(1, p)
  sigma2 <- var(y)
  lambda2 <- 1
  draws <- matrix(0, p + 2, ndpost, dimnames = list(c(colnames(x), "sigma", "lambda"), NULL))
  for (sweep in seq_len(nskip + ndpost)) {
    precision <- gram
    precision[diagonal] <- precision[diagonal] + inverse_tau2
    root <- chol.default(precision)
    beta <- backsolve(root, backsolve(root, xy, transpose = TRUE) + sqrt(sigma2) * rnorm(p))
    squares <- yy - 2 * sum(beta * xy) + sum(beta * (precision %*% beta))
    sigma2 <- squares / rchisq(1, length(y) - 1 + p)
    centre <- sqrt(lambda2 * sigma2) / abs(beta)
    half <- centre * rnorm(p)^2 / (2 * lambda2)
    ratio <- 1 + half + sqrt(half * (half + 2))
    inverse_tau2 <- centre * ratio^(1 - 2 * (runif(p) < ratio / (1 + ratio)))
    lambda2 <- rgamma(1, p + prior[[1]], sum(1 / inverse_tau2) / 2 + prior[[2]])
    draws[, max(sweep - nskip, 1)] <- c(beta, sqrt(sigma2), sqrt(lambda2))
  }
  t(draws)
}

rust_lasso <- function(x, y, prior, ...) {
  fit <- bayes_lasso(x, y, lambda.prior = prior, standardize = FALSE, nchain = 1, nthread = 1, ...)
  cbind(fit$beta, sigma = fit$sigma, lambda = fit$lambda)
}

cat("Diabetes data: one chain of 20,000 draws on one thread\n")
print(
  digits = 4,
  sapply(list(rustbart = rust_lasso, plain = plain_lasso), function(sampler) {
    time <- seconds(
      draws <- sampler(unclass(diabetes$x), diabetes$y, c(1, 1.78), ndpost = 20000, nskip = 200)
    )
    rates <- apply(draws, 2, posterior::ess_bulk) / time
    c(
      apply(draws[, c("bmi", "map", "sex")], 2, median),
      lambda = quantile(draws[, "lambda"], c(0.025, 0.5, 0.975)),
      seconds = time,
      `least ESS/s` = min(rates),
      `median ESS/s` = median(rates)
    )
  }) |>
    round(3) |>
    as.data.frame() |>
    format(scientific = FALSE, drop0trailing = TRUE)
)

models <- list(ridge = bayes_ridge, lasso = bayes_lasso)

cat("\nMicroseconds for each further sweep, with 10 columns\n")
print(round(
  digits = 2,
  sapply(models, function(model) {
    sapply(c(`100 rows` = 100, `100,000 rows` = 1e5), function(n) {
      data <- friedman(n)
      time <- function(nskip) {
        seconds(model(data$x, data$y, nskip = nskip, nchain = 1), budget = 0.5)
      }
      (time(1e5) - time(0)) * 10
    })
  })
))

cat("\nA default fit with 100 rows and 5,000 columns\n")
data <- friedman(100, 5000)
print(round(
  digits = 2,
  sapply(models, function(model) {
    time <- seconds(fit <- model(data$x, data$y, verbose = FALSE))
    c(seconds = time, `ESS of lambda` = posterior::ess_bulk(matrix(fit$lambda, ncol = 4)))
  })
))
