gaussian_density <- function(mean, covariance, constant = 0) {
  root <- chol(covariance)
  function(x) constant - sum(backsolve(root, x - mean, transpose = TRUE)^2) / 2
}

test_that("a Gaussian is exact at any scale, height and distance", {
  for (sd in c(1e-10, 1e-6, 1, 1e8)) {
    for (constant in c(0, -1e5)) {
      for (start in c(0, 1, 3 * sd)) {
        fit <- laplace_approx(function(x) constant + dnorm(x, 3 * sd, sd, log = TRUE), start)
        expect_equal(fit$mode / sd, 3, tolerance = 1e-7)
        expect_equal(fit$vcov / sd^2, matrix(1), tolerance = 1e-5)
        expect_lt(abs(fit$log_integral - constant), 1e-5)
      }
    }
  }
})

test_that("a correlated Gaussian with mixed scales is exact", {
  scales <- c(1e-6, 1, 1e5)
  for (rho in c(0, 0.6, 1 - 1e-8)) {
    correlation <- rho + diag(1 - rho, 3)
    density <- gaussian_density(c(2, -1, 4) * scales, correlation * outer(scales, scales), -1e5)
    fit <- laplace_approx(density, c(a = 0, b = 0, c = 0))
    expect_equal(fit$mode / scales, c(a = 2, b = -1, c = 4), tolerance = 1e-6)
    expect_equal(unname(fit$vcov) / outer(scales, scales), correlation, tolerance = 1e-5)
    exact <- 1.5 * log(2 * pi) + sum(log(scales)) + log((1 - rho)^2 * (1 + 2 * rho)) / 2
    expect_lt(abs(fit$log_integral + 1e5 - exact), 1e-4)
  }
})

test_that("a bounded Gaussian is exact, and is never evaluated outside its bounds", {
  for (bounds in list(c(-1, 2), c(-0.001, Inf), c(-Inf, 0.5), c(-0.01, 0.02))) {
    density <- function(x) {
      stopifnot(x >= bounds[[1]], x <= bounds[[2]])
      dnorm(x, log = TRUE)
    }
    fit <- laplace_approx(density, max(bounds[[1]], -1), bounds[[1]], bounds[[2]])
    expect_equal(fit$log_integral, log(diff(pnorm(bounds))), tolerance = 1e-6)
    draws <- simulate(fit, 2000, seed = 1)$x1
    expect_true(all(draws > bounds[[1]] & draws < bounds[[2]]))
    expect_gt(
      ks.test((pnorm(draws) - pnorm(bounds[[1]])) / diff(pnorm(bounds)), punif)$p.value,
      0.01
    )
  }
})

test_that("the gamma integral gives Stirling's formula", {
  for (n in c(0.01, 1, 10, 1e4)) {
    for (rate in c(1, 1e6)) {
      expect_silent(fit <- laplace_approx(function(x, n) n * log(x) - rate * x, 1, n = n))
      stirling <- log(2 * pi * n) / 2 + n * log(n) - n
      expect_lt(abs(fit$log_integral - stirling + (n + 1) * log(rate)), 1e-5)
      expect_equal(fit$mode * rate, n, tolerance = 1e-6)
    }
  }
})

test_that("logistic regression gives the estimates and covariance of glm()", {
  x <- cbind(1, mtcars$wt, mtcars$hp + 2000)
  likelihood <- function(b) sum(plogis((2 * mtcars$am - 1) * (x %*% b), log.p = TRUE))
  fit <- laplace_approx(likelihood, numeric(3))
  reference <- glm(mtcars$am ~ x - 1, binomial, epsilon = 1e-14)
  expect_equal(fit$mode, unname(coef(reference)), tolerance = 1e-6)
  expect_equal(fit$vcov, unname(vcov(reference)), tolerance = 1e-5)
  draws <- simulate(fit, 20000, seed = 1)
  expect_equal(unname(cov(draws)) / fit$vcov, matrix(1, 3, 3), tolerance = 0.05)
})

test_that("the search gets off a saddle, round a bend and away from the edge of the support", {
  saddle <- laplace_approx(function(x) -(x[1] * x[2] - 1)^2 - (x[1] - x[2])^2, c(0, 0))
  expect_equal(abs(saddle$mode), c(1, 1), tolerance = 1e-6)
  bend <- laplace_approx(function(x) -100 * (x[2] - x[1]^2)^2 - (1 - x[1])^2, c(-1.2, 1))
  expect_equal(bend$mode, c(1, 1), tolerance = 1e-6)
  y <- mtcars$mpg
  normal <- laplace_approx(function(p) sum(dnorm(y, p[1], p[2], log = TRUE)), c(-500, 0.01))
  expect_equal(normal$mode, c(mean(y), sqrt(mean((y - mean(y))^2))), tolerance = 1e-6)
})

test_that("a parameter that is idle at the start is found", {
  y <- 3 * exp(-(1:10) / 5)
  fit <- laplace_approx(function(p) -sum((y - p[1] * exp(p[2] * 1:10))^2), c(0, 0))
  expect_equal(fit$mode, c(3, -0.2), tolerance = 1e-6)
})

test_that("each way of having no peak gets its own error", {
  expect_error(laplace_approx(function(x) x, 0), "no maximum")
  expect_error(laplace_approx(function(x) x^2, 0), "no maximum")
  expect_error(laplace_approx(log, 1), "no maximum")
  expect_error(laplace_approx(function(x) -exp(-x), 0), "no maximum")
  expect_error(laplace_approx(function(x) plogis(x, log.p = TRUE), 0), "no maximum")
  expect_error(laplace_approx(function(x) x[1]^2 - x[2]^2, c(0, 1)), "no maximum")
  expect_error(laplace_approx(function(x) sum(x) - diff(x)^2, c(0, 1)), "no maximum")

  expect_error(laplace_approx(function(x) -x, 1, lower = 0), "boundary")
  expect_error(laplace_approx(function(x) -x^2, 1, lower = 0), "boundary")
  expect_error(laplace_approx(function(x) -x^2, -2, upper = -1), "boundary")
  expect_error(laplace_approx(function(x) dexp(x, log = TRUE), 1), "boundary")
  expect_error(laplace_approx(function(x) dgamma(x, 0.5, log = TRUE), 1, lower = 0), "boundary")
  expect_error(laplace_approx(function(x) -sum(x^2), c(2, 2), lower = c(1, -Inf)), "boundary")

  expect_error(laplace_approx(function(x) 0, 1), "flat")
  expect_error(laplace_approx(function(x) 0, 0.5, 0, 1), "flat")
  expect_error(laplace_approx(function(x) -x[1]^2, c(1, 1)), "flat")
  expect_error(laplace_approx(function(x) -(x[1] + 3 * x[2] - 1)^2, c(1, 2)), "flat")
  expect_error(laplace_approx(function(x) -(prod(x) - 1)^2, c(1, 2)), "flat")
  expect_error(laplace_approx(function(x) -x^4, 1), "flat")
  expect_error(laplace_approx(function(x) -abs(x - 0.3), 1), "corner")
})

test_that("bad arguments are named", {
  expect_error(laplace_approx(function(x) dexp(x, log = TRUE), -1), "not finite at `start`")
  expect_error(laplace_approx(function(x) -x^2, 1:2), "must return one number")
  expect_error(laplace_approx("dnorm", 1), "must be a function")
  expect_error(laplace_approx(dnorm, NA), "`start` must be")
  expect_error(laplace_approx(dnorm, 1, lower = 2), "`start` between them")
  expect_error(laplace_approx(dnorm, 1, upper = 2:3), "`upper` must be one number")
})

test_that("bounds in several dimensions say what they leave uncorrected", {
  density <- function(x) -sum(x^2) / 2
  expect_message(laplace_approx(density, c(a = 1, b = 1), c(-Inf, -1)), "16% of `b`")
  expect_silent(laplace_approx(density, c(1, 1), -10, 10))
})

test_that("a result prints and plots", {
  fit <- laplace_approx(function(x) -sum(x^2) / 8, c(a = 1, `{b}` = 1))
  expect_output(print(fit), "Log integral: 3.224171")
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  plot(fit)
  expect_equal(par("mfrow"), c(1, 1))
  plot(fit, "{b}", xaxs = "i")
  expect_equal(par("usr")[1:2], c(-9, 9), tolerance = 1e-6)
  expect_error(plot(fit, "c"), "`which` must give names or positions")
})

test_that("a narrow peak far from zero is found from a distance", {
  found <- laplace_approx(function(x) dnorm(x, 2460000, 1e-3, log = TRUE), 2460001)
  expect_equal(c(found$mode - 2460000, 1e6 * found$vcov), c(0, 1), tolerance = 1e-5)
})

test_that("a bound cannot name one of some parameters that have no names", {
  expect_error(laplace_approx(function(x) -sum(x^2), c(1, 2), lower = c(b = -1)), "has no names")
})
