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

test_that("chains know their burn-in and thinning, and a table gives its draws", {
  fit <- quick_bart(mpg ~ wt, mtcars, ndpost = 80, keepevery = 2)
  expect_equal(coda::mcpar(coda::as.mcmc.list(fit)[[1]]), c(28, 100, 8))
  expect_equal(coda::mcpar(coda::as.mcmc.list(bart_extend(fit, 80))[[1]]), c(28, 180, 8))
  ridge <- quick_linear(bayes_ridge, mpg ~ wt, mtcars)
  expect_equal(end(coda::as.mcmc.list(ridge)), 250)
  table <- bart_contrast(fit, list(wt = 2:3))
  expect_equal(mean(coda::as.mcmc(table)), table$estimate)
})
