skip_if_not_installed("coda")

test_that("coda gets each chain, trimmed to the shortest", {
  fit <- awkward_fit(ndpost = 42)
  chains <- coda::as.mcmc.list(fit, rows = 3)
  expect_identical(coda::varnames(chains), c("sigma", "f[3]"))
  expect_equal(c(chains[[2]][, "f[3]"]), fit$yhat.train[12:21, 3], ignore_attr = TRUE)
  expect_identical(dim(coda::gelman.diag(chains)$psrf), c(2L, 2L))
})

test_that("one chain, one variable and linear models convert too", {
  fit <- quick_bart(am ~ wt, mtcars, nchain = 1, k = 2, keeptrees = FALSE, keeptrainfits = FALSE)
  expect_identical(dim(coda::as.mcmc.list(fit)[[1]]), c(40L, 1L))
  fit <- quick_linear(bayes_lasso, mpg ~ wt, mtcars)
  expect_equal(c(coda::as.mcmc(fit)[, "wt"]), c(fit$beta))
  expect_named(coda::effectiveSize(fit), c("sigma", "lambda", "(Intercept)", "wt"))
})
