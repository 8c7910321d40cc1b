rows <- mixed_rows()

test_that("one draw is too few to judge", {
  result <- summary(quick_bart(y ~ a, rows, ndpost = 1))
  expect_output(print(result), "too few draws.*bart_extend\\(fit, ndpost = 1000")
})

test_that("the advice follows the stated rules", {
  fit <- quick_bart(y ~ a, rows, ndpost = 100, nskip = 100)
  advise <- function(between, within, drifting = FALSE) {
    advise_length(fit, list(between = between, within = within), drifting)$advice
  }
  expect_match(advise(0.25, 0.1), "^The run is long enough")
  expect_identical(advise(0.3, 0.4)[[2]], "  fit <- bart_extend(fit, ndpost = 300, ndraws = 1000)")
  expect_identical(advise(0.4, 0.1)[[2]], "  fit <- bart_extend(fit, nchain = 12, ndraws = 1000)")
  expect_match(advise(0.1, 0.1, TRUE)[[2]], "ndpost = 1000, discard = TRUE, nskip = 20000")

  fit$settings$nskip <- 20000
  expect_match(toString(advise(0.1, 0.1, TRUE)), "^Stop here.*still drifting")
  expect_match(advise(0.3, 0.4)[[2]], "nchain = 12")
  fit$settings$ntree <- 1e5
  expect_match(advise(0.4, 0.1), "^Stop here.*40%.*this error remains")

  fit <- quick_bart(y ~ a, rows, ndpost = 100, keeptrees = FALSE)
  expect_identical(advise(0.3, 0.4)[[2]], "  fit <- update(fit, ndpost = 400)")
  fit <- quick_bart(y ~ a, rows, nchain = 1)
  expect_match(advise(0, 0.2)[[2]], "nchain = 3")
})

test_that("the error counts chains that have settled apart", {
  set.seed(1)
  chain <- rep(1:4, each = 100)
  mixed <- matrix(rnorm(400 * 300), 400)
  apart <- mixed + matrix(rnorm(4 * 300), 4)[chain, ]
  typical <- function(draws) {
    sqrt(mean(summarise_changes(draws, list(level = 0.95, chain = chain))$mcse^2))
  }
  expect_equal(typical(apart), 0.5, tolerance = 0.1)
  expect_equal(typical(mixed), 0.05, tolerance = 0.2)
})

test_that("a run without burn-in is told to discard its draws, and the advice then ends", {
  set.seed(1)
  data <- friedman(300)
  fit <- quick_bart(data$x, data$y, nskip = 0, ndpost = 200)
  expect_match(summary(fit)$advice[[2]], "discard = TRUE")
  for (round in 1:2) {
    advice <- summary(fit)
    if (advice$ndpost > 0) {
      capture.output(eval(str2lang(advice$advice[[2]])))
    }
  }
  expect_identical(summary(fit)$ndpost, 0)
  expect_lte(length(fit$chain), 1000)
  expect_identical(summary(bart(data$x, data$y, verbose = FALSE))$ndpost, 0)
})
