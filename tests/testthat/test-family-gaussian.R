test_that("very unequal weights give the right posterior", {
  for (ratio in c(1e4, 1e8)) {
    for (heavy_left in c(TRUE, FALSE)) {
      set.seed(1)
      x <- runif(400)
      heavy <- (x < 0.5) == heavy_left
      weights <- ifelse(heavy, ratio, 1)
      f <- ifelse(heavy, 0, 5 * sin(12 * x))
      fit <- bart(x, f + rnorm(400) / sqrt(weights), weights = weights, nchain = 1, ndpost = 300)
      expect_lt(abs(sigma(fit) - 1), 0.15)
      expect_lt(error_of(fitted(fit)[!heavy], f[!heavy]), 0.7)
    }
  }
})

test_that("the noise's standard deviation and quantiles use each row's weight", {
  field <- field_data()
  fit <- quick_bart(y ~ x, field, weights = z)
  expect_equal(unname(predict(fit, field, type = "sd")), sigma(fit) / sqrt(field$z))
  quantile <- predict(fit, field[1, ], type = "quantile", probs = 0.9)[[1]]
  expect_equal(mean(pnorm(quantile, fit$yhat.train[, 1], fit$sigma / sqrt(field$z[[1]]))), 0.9)
})
