skip_on_cran()
skip_if_not_installed("vip")

test_that("vi() and vip() rank the variables of trees, and the slopes of a linear model", {
  fit <- quick_bart(y ~ ., field_data())
  expected <- bart_importance(fit)
  expect_equal(as.list(vip::vi(fit)), as.list(expected)[1:2], ignore_attr = TRUE)
  expect_equal(sort(vip::vip(fit)$data$Importance), sort(expected$estimate))
  found <- vip::vi(quick_linear(bayes_ridge, mpg ~ qsec + wt, mtcars, lambda = 1e-6))
  expected <- vip::vi(lm(mpg ~ qsec + wt, mtcars))
  expect_equal(as.list(found), as.list(expected), tolerance = 0.15, ignore_attr = TRUE)
})
