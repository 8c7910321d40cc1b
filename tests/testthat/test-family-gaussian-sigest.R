test_that("sigest is the residual standard deviation of least squares", {
  weights <- seq_len(32)
  expect_equal(quick_bart(mpg ~ ., mtcars)$sigest, sigma(lm(mpg ~ ., mtcars)))
  expect_equal(quick_bart(Sepal.Width ~ ., iris)$sigest, sigma(lm(Sepal.Width ~ ., iris)))
  expect_equal(
    quick_bart(mpg ~ wt, mtcars, weights = weights)$sigest,
    sigma(lm(mpg ~ wt, mtcars, weights = weights))
  )
  expect_equal(
    quick_bart(mtcars$wt + 1e9, mtcars$mpg)$sigest,
    sigma(lm(mpg ~ wt, mtcars)),
    tolerance = 1e-6
  )
})

test_that("sigest is sd(y) where least squares says nothing", {
  set.seed(1)
  x <- matrix(rnorm(200), 10)
  expect_equal(quick_bart(x, 1:10)$sigest, sd(1:10))
  expect_equal(quick_bart(1:10, 2 * 1:10)$sigest, sd(2 * 1:10))
})

test_that("on large data sigest comes from a subsample and uses no random numbers", {
  set.seed(1)
  x <- matrix(rnorm(1e6), 1e4)
  y <- 10 * x[, 1] + 2 * rnorm(1e4)
  seed <- .Random.seed
  expect_equal(estimate_sigma(x, y, NULL, rep(TRUE, 100)), 2, tolerance = 0.05)
  expect_identical(.Random.seed, seed)
})
