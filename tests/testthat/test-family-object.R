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

test_that("a bad value is named by its row in the data, after others were left out", {
  data <- data.frame(x = 1:8, y = c(NA, 0, 1, 0, 1, 0, 1, 0), one = 1)
  data$odd <- replace(data$one, 5, 1.5)
  data$far <- replace(data$one, 5, 900)
  refused <- function(...) expect_refused(suppressMessages(bart(..., data = data)), "row 5 is")
  refused(y ~ x, weights = odd, family = "probit")
  refused(y ~ x, weights = odd, family = "ordinal")
  refused(I(y * odd) ~ x, family = "ordinal")
  refused(cbind(y, odd) ~ x)
  for (family in c("logit", "ordinal", "poisson")) {
    refused(y ~ x + offset(far), family = family)
  }
})
