test_that("model.matrix() has the columns that are split, or that coef() multiplies", {
  data <- field_data()
  fit <- quick_bart(y ~ log(z) + soil, data)
  expect_identical(colnames(model.matrix(fit)), colnames(fit$varcount))
  expect_equal(unname(model.matrix(fit, data[3:4, ])[, 1]), log(data$z[3:4]))
  ridge <- quick_linear(bayes_ridge, y ~ log(z) + soil, data)
  expect_equal(c(model.matrix(ridge) %*% coef(ridge)), unname(fitted(ridge)))
})

test_that("family() has the fit's link", {
  fit <- quick_bart(am ~ wt, mtcars)
  expect_equal(
    unname(colMeans(family(fit)$linkinv(fit$yhat.train))),
    unname(fitted(fit)),
    tolerance = 1e-6
  )
})
