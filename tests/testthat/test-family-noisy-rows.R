light_rows <- function(weight) {
  set.seed(1)
  data <- data.frame(x = runif(400), z = runif(400))
  data$w <- weight(data)
  data$y <- 2 * data$x + rnorm(400, sd = 0.5 / sqrt(data$w))
  data
}

test_that("rows of almost no weight change the fit no more than leaving them out", {
  few <- function(small) function(data) rep(c(small, 1), c(5, 395))
  site <- function(data) ifelse(data$z > 0.85, 1e-6, 1)
  most <- function(data) rep(c(1e-8, 1), c(300, 100))
  for (weight in list(few(1e-6), few(1e-16), site, most)) {
    data <- light_rows(weight)
    fit <- function(rows) quick_bart(y ~ x + z, rows, weights = w, ndpost = 2000, nskip = 200)
    whole <- fit(data)
    heavy <- fit(data[data$w == 1, ])
    expect_equal(whole$learned, heavy$learned)
    expect_lt(error_of(fitted(whole), predict(heavy, data, verbose = FALSE)), 0.05)
    expect_equal(fitted(whole), predict(whole, data), tolerance = 1e-5)
  }
})

test_that("light rows count in the range when the mean has put them far out", {
  set.seed(1)
  x <- matrix(rnorm(1200), 400)
  for (f in list(exp(0.7 * rowSums(x)), sinh(2 * x[, 1]))) {
    y <- f + rnorm(400, sd = 0.5 * sqrt(1 + f^2))
    fit <- quick_bart(x, y, weights = 1 / (1 + f^2), family = "gaussian")
    expect_equal(fit$learned$range, range(y))
  }
})

test_that("a sampler and a survival model leave such rows out of the range too", {
  data <- light_rows(function(data) rep(c(1e-4, 1), c(5, 395)))
  sampler <- bart_sampler(data[c("x", "z")], data$y, weights = data$w, ntree = 20)
  sampler$step(200)
  sampler$set(offset = 0.1)
  sampler$step(20)
  expect_lt(error_of(sampler$fitted(), 2 * data$x), 0.35)
  skip_if_not_installed("survival")
  learned <- function(rows) {
    quick_bart(survival::Surv(exp(y)) ~ x, rows, weights = w, family = "aft")$learned
  }
  expect_equal(learned(data), learned(data[-(1:5), ]))
})

test_that("noise is seldom taken for signal, also under censoring", {
  set.seed(1)
  weights <- rep(c(1e-6, 1), c(10, 190))
  misses <- replicate(200, {
    data <- list(x = matrix(runif(400), 200), weights = weights)
    y <- data$x[, 1] + rnorm(200, sd = 1 / sqrt(weights))
    limits <- rnorm(200, 1)
    lengths(list(noisy_rows(y, data), noisy_rows(pmin(y, limits), data, y > limits))) == 0
  })
  expect_lt(max(rowMeans(misses)), 0.02)
})

test_that("weights that span many powers of ten leave f(x) in view", {
  data <- light_rows(function(data) exp(rnorm(400, sd = 4)))
  fit <- quick_bart(y ~ x + z, data, weights = w, family = "gaussian", ndpost = 400, nskip = 400)
  expect_lt(error_of(fitted(fit), 2 * data$x), 0.3)
})

test_that("light rows give the range where all the others are tied", {
  y <- c(rep(0, 41), -5, 7)
  fit <- quick_bart(seq_along(y), y, weights = rep(c(1, 1e-4), c(40, 3)), family = "gaussian")
  expect_equal(fit$learned$range, c(-5, 7))
})
