test_that("the sparse prior finds the few variables that matter", {
  set.seed(1)
  data <- friedman(200, p = 60)
  share <- function(fit) sum(fit$varcount[, 1:5]) / sum(fit$varcount)
  run <- function(sparse) quick_bart(data$x, data$y, sparse = sparse, ntree = 50, nskip = 4000)
  expect_gt(share(run(TRUE)), 0.8)
  expect_lt(share(run(FALSE)), 0.5)
})

test_that("a learned k is small for a strong signal and large for none", {
  set.seed(2)
  x <- matrix(runif(1000), 500)
  k <- function(y) mean(quick_bart(x, y, nskip = 300, ndpost = 200)$k)
  expect_lt(k(x[, 1] + rnorm(500, sd = 0.05) > 0.5), 1.5)
  expect_gt(k(runif(500) > 0.5), 4)
})

test_that("k is learned by default only for probit", {
  expect_null(quick_bart(mpg ~ wt, mtcars)$k)
  expect_length(quick_bart(am ~ wt, mtcars)$k, 40)
  expect_null(quick_bart(am ~ wt, mtcars, k = 2)$k)
})

test_that("the prior on sigma puts sigquant below sigest", {
  prior <- describe_noise(
    quick_bart(mpg ~ wt, mtcars, sigest = 3, sigdf = 5, sigquant = 0.8),
    list()
  )
  expect_equal(pchisq(prior$df * prior$scale^2 / 3^2, prior$df, lower.tail = FALSE), 0.8)
})

test_that("the default grid is finer on large data, unless the spacing is chosen", {
  x <- seq_len(40000)
  cuts <- function(...) quick_bart(x, sin(x), ntree = 1, ndpost = 1, ...)$trees$grid$counts
  expect_equal(cuts(), 1000)
  expect_equal(cuts(numcut = 100), 100)
  expect_equal(cuts(usequants = FALSE), 100)
})

test_that("separable classes leave a learned k at its floor, and the fit exact", {
  fit <- quick_bart(1:100, 1:100 > 50, ndpost = 5000, keepevery = 50)
  expect_gte(min(fit$k), 0.1)
  expect_lt(min(fit$k), 0.3)
  expect_identical(fit$yhat.train, predict(fit, type = "link", draws = TRUE))
})
