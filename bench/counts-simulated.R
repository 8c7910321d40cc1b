# Coverage, error and mixing for counts, hazards and unequal variance, on simulated data.
# Usage: Rscript bench/counts-simulated.R [coverage] [starts] [variance]
library(rustbart)
library(survival)
source("bench/timing.R")
parts <- commandArgs(trailingOnly = TRUE)
fit_quietly <- function(...) suppressMessages(bart(..., nthread = 1, verbose = FALSE))

# Rows whose log rate `f` is Friedman's function, with a standard deviation of 0.7.
simulate_rows <- function(n, family, mean = 2) {
  d <- friedman(n)
  rows <- data.frame(d$x)
  f <- (d$f - 14.4) / 7
  if (family == "ph") {
    time <- rweibull(n, 1.5, exp(-f / 1.5))
    end <- rexp(n, 0.3)
    rows$y <- Surv(pmin(time, end), time < end)
    return(list(rows = rows, truth = exp(-0.7^1.5 * exp(f))))
  }
  truth <- mean * exp(f)
  rows$y <- if (family == "poisson") rpois(n, truth) else rnbinom(n, size = 3, mu = truth)
  list(rows = rows, truth = truth)
}

linear_fit <- function(family, rows, new) {
  switch(
    family,
    poisson = predict(glm(y ~ ., poisson, rows), new, type = "response"),
    negbin = predict(MASS::glm.nb(y ~ ., rows), new, type = "response"),
    ph = c(summary(survfit(coxph(y ~ ., rows, model = TRUE), new, se.fit = FALSE), 0.7)$surv)
  )
}

# Of the mean count, or of survival at time 0.7, at 300 new rows.
coverage <- function(family, n) {
  rows <- simulate_rows(n, family)$rows
  new <- simulate_rows(300, family)
  asked <- if (family == "ph") list(type = "survival", times = 0.7)
  fit <- fit_quietly(y ~ ., rows, family = family)
  ends <- matrix(
    do.call(predict, c(list(fit, new$rows, interval = "credible", level = 0.9), asked)),
    300
  )
  c(
    covered = mean(ends[, 2] < new$truth & new$truth < ends[, 3]),
    error = rmse(ends[, 1], new$truth),
    linear = rmse(linear_fit(family, rows, new$rows), new$truth)
  )
}

summarise <- function(runs) {
  sprintf("%s %.3f (%.3f)", rownames(runs), rowMeans(runs), apply(runs, 1, sd) / sqrt(ncol(runs)))
}

if ("coverage" %in% parts) {
  set.seed(1)
  for (family in c("poisson", "negbin", "ph")) {
    for (n in c(300, 3000)) {
      cat(family, n, summarise(replicate(if (n == 300) 5 else 3, coverage(family, n))), "\n")
    }
  }
}

# Four chains go on from parameters that are set far apart. Reports their means after the burn-in.
from_far_apart <- function(family, mean, start) {
  rows <- simulate_rows(3000, family, mean)$rows
  fit <- fit_quietly(y ~ ., rows, family = family, nskip = 0, ndpost = 4)
  for (chain in 1:4) {
    fit$chains[[chain]]$state$family <- start(fit$chains[[chain]]$state$family, chain)
  }
  fit <- bart_extend(fit, 1500, verbose = FALSE)
  late <- function(draws) sapply(split(draws, fit$chain), tail, 250)
  watched <- list(level = rowMeans(fit$yhat.train), parameter = fit$family.draws[, 1])
  for (name in names(watched)) {
    draws <- late(watched[[name]])
    figures <- c(colMeans(draws), sd(draws), posterior::rhat(draws), posterior::ess_bulk(draws))
    words <- "%s, mean %g, %s: %.4g %.4g %.4g %.4g; sd %.2g, R-hat %.3f, ESS %.0f of 1,000\n"
    cat(do.call(sprintf, c(list(words, family, mean, name), figures)))
  }
}

if ("starts" %in% parts) {
  set.seed(2)
  for (mean in c(0.05, 2, 1000)) {
    from_far_apart("negbin", mean, function(size, chain) 10^c(-3, 0, 3, 8)[[chain]])
  }
  from_far_apart("ph", 1, function(cumulative, chain) {
    tilt <- seq_along(cumulative)^c(-2, 0, 0, 2)[[chain]]
    cumsum(diff(c(0, cumulative)) * tilt * c(1, 50, 0.02, 1)[[chain]])
  })
}

# The chance that a new response is in its 90% interval, in each fifth of the predictor that moves
# the noise; and under constant noise, the error with the option over that without.
unequal_variance <- function(n = 3000) {
  d <- friedman(n)
  new <- friedman(1000)
  noise <- function(x) 0.4 * 10^x[, 6]
  fit <- fit_quietly(d$x, d$f + noise(d$x) * rnorm(n), variance = TRUE)
  ends <- predict(fit, new$x, interval = "prediction", level = 0.9)
  chance <- pnorm(ends[, "upr"], new$f, noise(new$x)) - pnorm(ends[, "lwr"], new$f, noise(new$x))
  error <- function(variance) {
    rmse(predict(fit_quietly(d$x, d$y, variance = variance), new$x), new$f)
  }
  c(fifth = tapply(chance, ceiling(5 * new$x[, 6]), mean), cost = error(TRUE) / error(FALSE))
}

if ("variance" %in% parts) {
  set.seed(3)
  writeLines(summarise(replicate(4, unequal_variance())))
}
