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

test_that("the draws of a table are plotted, and not its columns", {
  table <- bart_contrast(awkward_fit(), list(x = c(0.2, 0.8)))
  shown <- bayesplot::mcmc_intervals_data(table, prob_outer = 0.95, point_est = "mean")
  expect_equal(c(shown$m, shown$ll, shown$hh), c(table$estimate, table$lwr, table$upr))
  expect_identical(colnames(as.matrix(table)), names(table))
})

test_that("binned errors are taken from probabilities", {
  fit <- quick_bart(wet ~ x, awkward_data())
  expect_equal(
    bayesplot::pp_check(fit, "error_binned", ndraws = 2)$data,
    bayesplot::ppc_error_binned(fit$y, pnorm(fit$yhat.train[c(1, 40), ]))$data
  )
})

test_that("`group` and `x` are names or vectors, and line up with the rows", {
  data <- awkward_data()
  fit <- awkward_fit()
  for (group in list("soil", data$soil, data$soil[-c(2, 7)], data$soil[-c(2, 5, 7)])) {
    shown <- bayesplot::pp_check(fit, "intervals_grouped", group = group, x = "shift")$data
    expect_equal(shown$group, data$soil[-c(2, 5, 7)])
    expect_equal(shown$x, data$shift[-c(2, 5, 7)])
  }
  expect_refused(bayesplot::pp_check(fit, "stat_grouped", group = "z"), "not a variable")
  expect_refused(bayesplot::pp_check(fit, "stat_grouped", group = 1:3), "has 3 values")
})

test_that("leave-one-out checks get their weights", {
  skip_if_not_installed("loo")
  fit <- quick_linear(bayes_ridge, mpg ~ wt, mtcars)
  set.seed(1)
  shown <- suppressWarnings(bayesplot::pp_check(fit, "loo_intervals"))$data
  linear <- lm(mpg ~ wt, mtcars)
  expect_lt(error_of(shown$m, mtcars$mpg - residuals(linear) / (1 - hatvalues(linear))), 0.6)
  expect_s3_class(suppressWarnings(bayesplot::pp_check(fit, "loo_pit_qq")), "ggplot")
  expect_identical(bayesplot::rhat(fit), posterior::rhat(fit))
  expect_equal(bayesplot::neff_ratio(fit), posterior::ess_bulk(fit) / 200)
})

test_that("pp_check() gives each copy of a counted row its own replicate", {
  d <- data.frame(x = c(0, 0, 1, 1), y = c(0, 1, 0, 1), w = c(300, 100, 200, 200))
  fit <- quick_bart(y ~ x, d, weights = w, keeptrees = FALSE)
  shown <- bayesplot::pp_check(fit, prob = 1)$data
  expect_equal(shown$y_obs, c(500, 300))
  # Four standard deviations of a count of 800 rows, under its posterior.
  expect_lt(max(abs(c(shown$l, shown$h) - shown$y_obs)), 4 * sqrt(2 * 800 * 0.25))
})
