field <- transform(field_data(), wet = y > 3)

test_that("a family can be named as glm() would take it", {
  for (family in list(gaussian, gaussian(), "gaussian")) {
    expect_identical(quick_bart(wet ~ x, field, family = family)$family, "gaussian")
  }
  expect_identical(quick_bart(wet ~ x, field, family = binomial("probit"))$family, "probit")
  expect_refused(quick_bart(wet ~ x, field, family = binomial("cloglog")), "cloglog")
  expect_refused(quick_bart(y ~ x, field, family = Gamma), "Gamma")
  expect_refused(quick_bart(y ~ x, field, family = mean), "a function")
})

test_that("the parameters are a matrix of draws by name", {
  fit <- quick_bart(y ~ x, field, k = NA)
  expect_identical(fit$parameters, cbind(sigma = fit$sigma, k = fit$k))
  expect_identical(dim(quick_bart(wet ~ x, field, k = 2)$parameters), c(40L, 0L))
})
