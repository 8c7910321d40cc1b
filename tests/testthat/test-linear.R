cars_x <- as.matrix(mtcars[c("wt", "hp", "qsec")])
cars_y <- mtcars$mpg

seeded <- function(model, ..., seed = 1) {
  set.seed(seed)
  model(..., verbose = FALSE)
}

penalised_solution <- function(x, y, penalties, weights = rep(1, length(y))) {
  design <- cbind(1, x)
  precision <- crossprod(design, weights * design) + diag(c(0, penalties))
  list(mean = c(solve(precision, crossprod(design, weights * y))), precision = unname(precision))
}

# Whether the draws' means are within four standard errors of `wanted`.
expect_means <- function(draws, wanted) {
  errors <- apply(draws, 2, posterior::mcse_mean)
  testthat::expect_lt(max(abs(colMeans(draws) - wanted) / errors), 4)
}

test_that("with lambda fixed, the ridge's mean is the penalised least-squares solution", {
  set.seed(1)
  wide <- matrix(rnorm(32 * 80, 5), 32)
  for (x in list(cars_x, cbind(cars_x, twice = 2 * mtcars$wt), wide)) {
    fit <- seeded(bayes_ridge, x, cars_y, lambda = 3)
    exact <- penalised_solution(x, cars_y, 3 * apply(x, 2, var))$mean
    expect_equal(unname(coef(fit)), exact, tolerance = 1e-9)
    expect_equal(fitted(fit), c(cbind(1, x) %*% exact), tolerance = 1e-9, ignore_attr = "names")
    weights <- runif(32, 1, 5)
    raw <- seeded(bayes_ridge, x, cars_y, lambda = 3, standardize = FALSE, weights = weights)
    exact <- penalised_solution(x, cars_y, rep(3, ncol(x)), weights)$mean
    expect_equal(unname(coef(raw)), exact, tolerance = 1e-9)
  }
})

test_that("with sigma fixed too, the ridge's draws have the closed-form covariance", {
  for (rows in list(1:32, 3:5)) {
    x <- cars_x[rows, ]
    weights <- seq(1, 4, length.out = length(rows))
    fit <- seeded(bayes_ridge, x, cars_y[rows], 3, 2, NULL, FALSE, weights, ndpost = 40000)
    root <- chol(penalised_solution(x, cars_y[rows], rep(3, 3), weights)$precision) / 2
    expect_lt(max(abs(root %*% vcov(fit) %*% t(root) - diag(4))), 4 * sqrt(2 / 40000))
    expect_equal(unique(fit$sigma), 2)
  }
})

test_that("the ridge's lambda and sigma match quadrature under the default prior", {
  x <- scale(cars_x)
  y <- cars_y - mean(cars_y)
  lambda <- exp(seq(-10, 6, length.out = 400))
  parts <- vapply(lambda, FUN.VALUE = numeric(2), function(lambda) {
    covariance <- diag(32) + tcrossprod(x) / lambda
    c(determinant(covariance)$modulus, sum(y * solve(covariance, y)))
  })
  mass <- lambda * dgamma(lambda, 1, 1 / 6) * exp(-parts[1, ] / 2) * parts[2, ]^(-31 / 2)
  fit <- seeded(bayes_ridge, cars_x, cars_y, ndpost = 20000)
  expect_equal(fit$lambda.prior, c(shape = 1, rate = 1 / 6))
  expect_means(cbind(fit$lambda, fit$sigma^2), mass %*% cbind(lambda, parts[2, ] / 29) / sum(mass))
})

test_that("the lasso matches quadrature on two coefficients", {
  x <- scale(cars_x[1:12, 1:2])
  y <- cars_y[1:12] - mean(cars_y[1:12])
  # With g = beta / sigma, the prior of g is free of sigma, and 1 / sigma is on a grid of its own.
  g <- as.matrix(expand.grid(seq(-3.5, 2, 0.025), seq(-4.5, 1.5, 0.025)))
  size <- rowSums(abs(g))
  inverse <- seq(0.025, 2, 0.025)
  squares <- rowSums((g %*% crossprod(x)) * g) - 2 * outer(c(g %*% crossprod(x, y)), inverse)
  likelihood <- exp(-squares / 2) * rep(inverse^10 * exp(-sum(y^2) * inverse^2 / 2), each = nrow(g))
  moments <- function(prior, lambda) {
    mass <- prior * likelihood / sum(prior * likelihood)
    by_g <- cbind(mass %*% (1 / inverse), mass %*% (1 / inverse^2))
    c(crossprod(g, by_g[, 1]), crossprod(g^2, by_g[, 2]), sum(by_g[, 1]), sum(mass * lambda))
  }
  features <- function(fit) cbind(fit$beta, fit$beta^2, fit$sigma, fit$lambda)

  fixed <- seeded(bayes_lasso, x, y, lambda = 2, ndpost = 30000, nchain = 1)
  expect_means(features(fixed)[, 1:5], moments(exp(-2 * size), 2)[1:5])

  lambda <- seq(0.025, 8, 0.025)
  sizes <- seq(0, 8, 0.025)
  joint <- lambda^3 * dgamma(lambda^2, 2, 0.5) * exp(-outer(lambda, sizes))
  at <- round(size / 0.025) + 1
  learned <- seeded(bayes_lasso, x, y, lambda.prior = c(2, 0.5), ndpost = 30000, nchain = 1)
  expect_means(
    features(learned),
    moments(colSums(joint)[at], (colSums(lambda * joint) / colSums(joint))[at])
  )
})

for (name in c("bayes_ridge", "bayes_lasso")) {
  model <- get(name)
  quick <- function(...) seeded(model, ..., ndpost = 200)
  fit <- quick(cars_x, cars_y)

  test_that(paste(name, "gives the same draws by every way in and on any threads"), {
    expect_s3_class(fit, c(name, "rustbart_linear"), exact = TRUE)
    expect_equal(fit$chain, rep(1:4, each = 50))
    expect_identical(quick(cars_x, cars_y, nthread = 1)$beta, fit$beta)
    expect_identical(quick(as.data.frame(cars_x), cars_y)$beta, fit$beta)
    expect_identical(quick(data = mtcars, formula = mpg ~ wt + hp + qsec)$beta, fit$beta)
    expect_false(identical(quick(cars_x, cars_y, seed = 2)$beta, fit$beta))
  })

  test_that(paste(name, "follows the units of x, y, weights and offset"), {
    expect_equal(quick(cars_x * 1e-200, cars_y)$beta * 1e-200, fit$beta)
    expect_equal(quick(cars_x, cars_y * 1e150)$beta, fit$beta * 1e150)
    expect_equal(quick(cars_x + 1e6, cars_y + 1e6)$beta, fit$beta)
    heavy <- quick(cars_x, cars_y, weights = rep(4, 32))
    expect_equal(coef(heavy), coef(fit))
    expect_equal(heavy$sigma, 2 * fit$sigma)
    padded <- quick(rbind(cars_x, 99), c(cars_y, 99), weights = rep(1:0, c(32, 1)))
    expect_equal(coef(padded), coef(fit))
    shifted <- quick(mpg + gear ~ wt + hp + qsec + offset(gear), mtcars)
    expect_equal(predict(shifted, mtcars), fitted(fit) + mtcars$gear)
  })

  test_that(paste(name, "copes with constant, collinear and too many columns"), {
    constant <- quick(cbind(cars_x, one = 1, rounded = c(0.3, 0.1 + 0.2)), cars_y)
    expect_equal(coef(constant), c(coef(fit), one = 0, rounded = 0))
    twins <- quick(cbind(cars_x, again = mtcars$wt), cars_y)
    expect_lt(max(abs(fitted(twins) - fitted(fit))), 0.5)
    exact <- quick(cbind(cars_x, again = mtcars$wt), 1 + 2 * mtcars$hp)
    expect_equal(fitted(exact), 1 + 2 * mtcars$hp, ignore_attr = "names")
    expect_true(all(is.finite(coef(quick(1:2, c(3, 5))))))
    set.seed(1)
    x <- matrix(rnorm(40 * 300), 40)
    wide <- quick(x, 5 * x[, 7] + rnorm(40))
    expect_equal(names(which.max(coef(wide)[-1])), "x7")
  })

  test_that(paste(name, "names what is wrong"), {
    expect_error(quick(Ozone ~ ., airquality), "`Solar.R` has missing")
    expect_error(quick(data.frame(`{f}` = c("a", NA, "b"), check.names = FALSE), 1:3), "`\\{f\\}`")
    expect_error(predict(fit, cbind(wt = 1, hp = Inf, qsec = 1)), "`hp` has missing or infinite")
    expect_error(quick(rep(1, 32), cars_y), "Every predictor is constant")
    expect_error(quick(cars_x, cars_y[-1]), "`y` has 31 values")
    expect_error(quick(cars_x, cars_y, lambda = 0), "`lambda` must be")
    expect_error(quick(cars_x, cars_y, lambda.prior = c(1, 0)), "`lambda.prior` must be")
    expect_error(quick(cars_x, cars_y, lambda = 1, lambda.prior = 1:2), "not both")
    expect_error(quick(mpg ~ wt, mtcars, standardise = FALSE), "Did you mean `standardize`")
  })
}

test_that("a formula is never read as another model than the one written", {
  cars <- transform(mtcars, cyl = factor(cyl), am = factor(am), vs = vs == 1)
  formulas <- c(
    mpg ~ wt * hp,
    mpg ~ (wt + hp + am)^2 - wt:am,
    mpg ~ wt:am,
    mpg ~ vs:am,
    mpg ~ cyl / wt + offset(qsec),
    mpg ~ poly(wt, 2) * am
  )
  for (formula in formulas) {
    fit <- bayes_ridge(formula, cars, lambda = 1e-9)
    exact <- lm(formula, cars)
    expect_equal(predict(fit, cars[5:1, ]), fitted(exact)[5:1], tolerance = 1e-6)
    expect_equal(fitted(lm(formula(fit), cars)), fitted(exact))
    expect_length(labels(terms(fit)), length(labels(terms(exact))))
  }
  expect_equal(
    coef(bayes_ridge(mpg ~ wt * hp, cars, lambda = 1e-9)),
    coef(lm(mpg ~ wt * hp, cars)),
    tolerance = 1e-6
  )
  for (formula in c(mpg ~ wt - 1, mpg ~ 0 + wt, mpg ~ -1 + wt, mpg ~ (wt + 0) + hp)) {
    expect_error(bayes_lasso(formula, mtcars), "removes the intercept")
  }
  formula <- mpg ~ 1 + I(wt * hp) + poly(qsec, 2) + ordered(cyl) + drat - drat
  fit <- bayes_ridge(formula, mtcars, lambda = 1e-9)
  expect_equal(predict(fit, mtcars[1:5, ]), fitted(lm(formula, mtcars))[1:5])
})

test_that("chains on a future's workers give the same draws", {
  skip_on_cran()
  skip_if_not_installed("future")
  skip_if_not(future::supportsMulticore())
  local <- seeded(bayes_lasso, cars_x, cars_y)
  previous <- future::plan("multicore", workers = 2)
  on.exit(future::plan(previous))
  expect_identical(seeded(bayes_lasso, cars_x, cars_y)$beta, local$beta)
})
