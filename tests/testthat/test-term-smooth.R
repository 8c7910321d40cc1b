smooth_fit <- function(..., seed = 1) {
  set.seed(seed)
  bart(..., smooth = TRUE, ndpost = 200, nchain = 2, nthread = 1, verbose = FALSE)
}

error_of <- function(predicted, truth) sqrt(mean((predicted - truth)^2))

test_that("soft trees beat hard ones on a smooth function", {
  set.seed(1)
  x <- matrix(runif(3000), ncol = 3)
  f <- sin(pi * x[, 1] * x[, 2]) + 2 * (x[, 3] - 0.5)^2
  y <- f[1:500] + rnorm(500, sd = 0.1)
  soft <- smooth_fit(x[1:500, ], y, x[-(1:500), ])
  hard <- bart(x[1:500, ], y, x[-(1:500), ], ndpost = 200, nchain = 2, nthread = 1, verbose = FALSE)
  errors <- vapply(list(soft, hard), function(fit) error_of(fit$yhat.test.mean, f[-(1:500)]), 0)
  expect_lt(errors[[1]], 0.7 * errors[[2]])
})

test_that("the defaults give way to what is asked for", {
  settings <- function(...) smooth_fit(mpg ~ wt, mtcars, ...)$settings
  chosen <- c("ntree", "k", "power", "base", "sparse", "linear")
  defaults <- list(ntree = 50, k = NA, power = NA, base = NA, sparse = TRUE, linear = TRUE)
  expect_equal(settings()[chosen], defaults)
  given <- list(ntree = 3, k = 1, power = 2, base = 0.5, sparse = FALSE, linear = FALSE)
  expect_equal(do.call(settings, given)[chosen], given)
  expect_output(print(smooth_fit(mpg ~ wt, mtcars)), "soft\nA linear term in 1 column")
  expect_refused(smooth_fit(carb ~ wt, mtcars, family = "poisson"), "`smooth`")
})

test_that("the listed trees and their widths give the predictions", {
  rows <- data.frame(x = seq(0, 10, length.out = 41), on = rep_len(0:1, 41))
  rows$y <- sin(rows$x) + rows$on
  fit <- smooth_fit(y ~ x + on, rows, linear = FALSE, ntree = 8)
  new <- data.frame(x = c(-5, 0.33, 4.71, 9.9), on = c(0, 1, 0.4, 0.6))
  walk <- function(nodes, at = 1) {
    node <- nodes[at, ]
    if (is.na(node$left)) {
      return(node$value)
    }
    t <- pmin(pmax(0.5 + 0.8 * (node$cut - pmax(new$x, 0)) / 10 / node$width, 0), 1)
    share <- if (node$variable == "on") new$on <= node$cut else 3 * t^2 - 2 * t^3
    share * walk(nodes, node$left) + (1 - share) * walk(nodes, node$right)
  }
  nodes <- bart_trees(fit, c(150, 7))
  trees <- split(nodes[nodes$draw == 7, ], nodes$tree[nodes$draw == 7])
  expected <- Reduce(`+`, lapply(trees, walk))
  expect_equal(unname(predict(fit, new, draws = TRUE)[7, ]), expected, tolerance = 1e-5)
})

test_that("missing and infinite values can carry the signal", {
  set.seed(2)
  x <- rep_len(c(NA, Inf, -Inf, runif(7)), 300)
  f <- ifelse(is.na(x), 5, ifelse(is.finite(x), x, -3 * sign(x)))
  fit <- smooth_fit(data.frame(x), f + rnorm(300, sd = 0.1))
  expect_lt(max(abs(fitted(fit) - f)), 0.1)
})

test_that("a value that is missing only in new rows is averaged over the training values", {
  set.seed(3)
  x <- data.frame(a = runif(200), b = runif(200))
  fit <- smooth_fit(x, 4 * x$a^2 + rnorm(200, sd = 0.05))
  draws <- suppressMessages(predict(fit, data.frame(a = NA_real_, b = 0.5), draws = TRUE))
  expect_equal(c(mean(draws), sd(draws)), c(mean(4 * x$a^2), sd(4 * x$a^2)), tolerance = 0.05)
})

test_that("light rows count beside rows that are 1e8 times heavier", {
  set.seed(4)
  heavy <- rep(0:1, 200)
  weights <- 1e8^heavy
  y <- heavy + rnorm(400, sd = 0.1 / sqrt(weights))
  for (x in list(heavy, 1 - heavy)) {
    light <- smooth_fit(x, y, weights = weights)$yhat.train[, 1]
    expect_lt(abs(mean(light) - mean(y[heavy == 0])), 0.003)
    expect_equal(sd(light) / (0.1 / sqrt(200)), 1, tolerance = 0.25)
  }
})

test_that("a response without noise, and columns of extreme size, give a close fit", {
  x <- seq(-1, 1, length.out = 200)
  for (unit in c(1, 1e-300, 1.7e308)) {
    fit <- smooth_fit(data.frame(x = unit * x, constant = 1), x^2)
    expect_lt(error_of(fitted(fit), x^2), 0.01)
    expect_equal(
      unname(predict(fit, data.frame(x = unit * x, constant = 1))),
      unname(fitted(fit)),
      tolerance = 1e-5
    )
  }
})

test_that("large trees on many rows with little noise find that noise", {
  set.seed(1)
  x <- matrix(runif(20000), ncol = 2)
  y <- exp(3 * x[, 1] * x[, 2]) + rnorm(10000, sd = 0.1)
  fit <- smooth_fit(x, y, linear = FALSE, ntree = 5, power = 0.5, nskip = 1000, family = "gaussian")
  expect_equal(mean(fit$sigma), 0.1, tolerance = 0.05)
})

test_that("a forest that learns its depth grows for a rough function", {
  set.seed(1)
  x <- matrix(runif(4000), ncol = 4)
  noise <- rnorm(1000, sd = 0.1)
  splits <- function(y) mean(rowSums(smooth_fit(x, y, nskip = 500, ntree = 20)$varcount))
  expect_gt(splits(noise + rowSums(x[, 1:2] > x[, 3:4]) %% 2), 2 * splits(noise + x[, 1]^2))
})
