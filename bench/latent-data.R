# Simulated responses for the families with latents. Each is driven by Friedman's function of five
# of ten uniform predictors, scaled to a standard deviation of about 1.
friedman <- function(x) {
  (10 * sin(pi * x[, 1] * x[, 2]) + 20 * (x[, 3] - 0.5)^2 + 10 * x[, 4] + 5 * x[, 5] - 14.4) / 4.9
}

draw_classes <- function(chances) {
  1 + rowSums(runif(nrow(chances)) > t(apply(chances, 1, cumsum)))
}

# `x`, the response `y`, and the `truth`: the mean, the probabilities, or survival at time 1.
simulate_outcome <- function(family, n) {
  x <- matrix(runif(10 * n), n, dimnames = list(NULL, paste0("x", 1:10)))
  f <- friedman(x)
  truth <- switch(
    family,
    gaussian = ,
    student = f,
    logit = plogis(1.5 * f),
    multinomial = proportions(exp(1.5 * cbind(f, friedman(x[, 10:1]), 0)), 1),
    ordinal = t(diff(pnorm(outer(c(-Inf, -1, 0, 1.2, Inf), f, `-`)))),
    aft = pnorm(f)
  )
  y <- switch(
    family,
    gaussian = f + rnorm(n),
    student = f + rt(n, 4) / 2,
    logit = rbinom(n, 1, truth),
    multinomial = factor(draw_classes(truth)),
    ordinal = ordered(draw_classes(truth)),
    aft = {
      times <- exp(cbind(f + rnorm(n), rnorm(n, 0.7)))
      survival::Surv(pmin(times[, 1], times[, 2]), times[, 1] < times[, 2])
    }
  )
  list(x = x, y = y, truth = truth)
}
