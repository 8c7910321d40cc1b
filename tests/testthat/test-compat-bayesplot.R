skip_on_cran()
skip_if_not_installed("bayesplot")

test_that("pp_check() sets replicates against the rows that were fitted", {
  fit <- awkward_fit(ndpost = 60, keeptrainfits = FALSE)
  shown <- bayesplot::pp_check(fit)$data
  expect_equal(shown$value[shown$is_y], fit$y[-4])
  expect_identical(sum(!shown$is_y), 50L * 37L)
  shown <- bayesplot::pp_check(fit, "stat", stat = "sd")$data
  expect_identical(nrow(shown), 60L)
  expect_refused(bayesplot::pp_check(fit, "violins"), "`type` must be")
})

test_that("pp_check() counts a binary response, and takes linear models", {
  fit <- quick_bart(wet ~ x, awkward_data())
  expect_equal(bayesplot::pp_check(fit)$data$y_obs, c(sum(1 - fit$y), sum(fit$y)))
  shown <- bayesplot::pp_check(quick_linear(bayes_lasso, mpg ~ wt, mtcars), "hist")$data
  expect_identical(nrow(shown), 9L * 32L)
})

test_that("mcmc_trace() takes a fit, chain by chain", {
  for (fit in list(awkward_fit(), quick_linear(bayes_ridge, mpg ~ wt, mtcars))) {
    shown <- bayesplot::mcmc_trace(fit, pars = "sigma")$data
    expect_equal(unname(split(shown$value, shown$chain)), unname(split(fit$sigma, fit$chain)))
  }
})
