test_that("the sparse prior finds the few variables that matter", {
  set.seed(1)
  data <- friedman(200, p = 60)
  share <- function(fit) sum(fit$varcount[, 1:5]) / sum(fit$varcount)
  run <- function(sparse) quick_bart(data$x, data$y, sparse = sparse, ntree = 50, nskip = 600)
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
  settings <- list(family = "gaussian", sigest = 3, sigdf = 5, sigquant = 0.8)
  prior <- core_response(list(), settings)
  expect_equal(pchisq(prior$df * prior$scale^2 / 3^2, prior$df, lower.tail = FALSE), 0.8)
})
