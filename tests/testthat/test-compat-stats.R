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

test_that("residuals have glm()'s types", {
  fit <- quick_bart(am ~ wt, mtcars)
  same <- glm(am ~ 0 + offset(qnorm(fitted(fit))), binomial("probit"), mtcars)
  for (type in c("response", "pearson", "deviance", "working")) {
    expect_equal(unname(residuals(fit, type = type)), unname(residuals(same, type = type)))
  }
  fit <- awkward_fit()
  expect_equal(residuals(fit, "pearson"), residuals(fit) * sqrt(awkward_data()$w))
})

test_that("model.frame() takes other rows, with what the terms learned", {
  formula <- log(mpg) ~ poly(hp, 2) + wt
  fit <- quick_bart(formula, mtcars)
  rows <- mtcars[1:4, ]
  expected <- model.frame(terms(lm(formula, mtcars)), rows)
  expect_equal(model.frame(fit, data = rows), expected, ignore_attr = TRUE)
  rows$wt[[2]] <- NA
  expect_identical(dim(model.frame(fit, rows[-1])), c(4L, 2L))
  expect_identical(nrow(model.frame(fit, rows, na.action = na.omit)), 3L)
})

test_that("predict() applies `na.action` to the model's variables only", {
  data <- awkward_data()
  fit <- quick_bart(y ~ x + soil, data, offset = shift)
  all <- predict(fit, data, offset = data$shift)
  expect_identical(predict(fit, data, offset = data$shift, na.action = na.pass), all)
  expect_identical(predict(fit, data, offset = data$shift, na.action = "na.omit"), all[-3])
  expect_error(predict(fit, data, offset = 0, na.action = na.fail), "missing values")
})

test_that("no coefficient is aliased, so `complete` changes nothing", {
  ridge <- quick_linear(bayes_ridge, mpg ~ wt + I(2 * wt), mtcars)
  expect_identical(coef(ridge, complete = FALSE), coef(ridge))
  expect_identical(vcov(ridge, complete = FALSE), vcov(ridge))
})
