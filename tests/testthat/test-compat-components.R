test_that("the BART package's components are worked out, and not stored", {
  data <- field_data()
  x <- data[c("x", "z", "soil")]
  fit <- quick_bart(x, data$y > 3, x[1:5, ], binaryOffset = 0.2)
  expect_equal(fit$prob.train, pnorm(fit$yhat.train))
  expect_equal(fit[["prob.test"]], pnorm(fit$yhat.test))
  expect_equal(fit$prob.train.mean, unname(fitted(fit)))
  expect_equal(unname(fit$prob.test.mean), unname(predict(fit, x[1:5, ])), tolerance = 1e-6)
  expect_equal(fit$varcount.mean, colMeans(fit$varcount))
  expect_equal(fit$varprob, 0 * fit$varcount + 1 / 5)
  expect_equal(c(fit$ndpost, fit$n.chains), c(40, 4))
  expect_false(any(names(derived_components) %in% names(fit)))
  lean <- quick_bart(x, data$y > 3, binaryOffset = 0.2, keeptrainfits = FALSE)
  expect_equal(unname(lean$prob.train), unname(fit$prob.train), tolerance = 1e-6)
  expect_null(lean$prob.test)
})

test_that("a fit is still a list to assign to and to match in part", {
  fit <- quick_bart(mpg ~ wt, mtcars)
  expect_null(fit$prob.train)
  expect_identical(fit$first.s, fit[["first.sigma"]])
  expect_null(fit[["first.s"]])
  expect_identical(fit[[c("settings", "ntree")]], 20L)
  fit$varcount.mean <- 1
  expect_identical(fit$varcount.mean, 1)
  expect_refused(fit$treedraws, "bart_trees()")
})

test_that("under the sparse prior, varprob finds the variable that matters", {
  set.seed(1)
  x <- matrix(runif(2000), 200)
  fit <- quick_bart(x, 10 * sin(6 * x[, 3]) + rnorm(200), sparse = TRUE, nskip = 300)
  expect_equal(rowSums(fit$varprob), rep(1, 40))
  expect_gt(fit$varprob.mean[[3]], 0.7)
})
