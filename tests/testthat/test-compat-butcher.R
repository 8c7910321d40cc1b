test_that("a butchered fit is smaller, and predicts as before", {
  skip_if_not_installed("butcher")
  data <- awkward_data()
  fit <- awkward_fit(x.test = data)
  small <- butcher::butcher(fit)
  expect_lt(object.size(small), object.size(fit) - 8 * 40 * 70)
  expect_null(small$yhat.train)
  expect_s3_class(small, "butchered_rustbart")
  data$soil[[1]] <- NA
  expect_identical(predict(small, data, draws = TRUE), predict(fit, data, draws = TRUE))
  expect_identical(fitted(small), fitted(fit))
  expect_equal(summary(small)$importance, summary(fit)$importance)
  expect_refused(update(small, ntree = 3), "lost its call to butcher")
  expect_message(butcher::axe_fitted(fit, verbose = TRUE), "Memory released")

  bare <- awkward_fit(keeptrees = FALSE)
  expect_identical(butcher::butcher(bare)$yhat.train, bare$yhat.train)
  for (fit in list(quick_bart(am ~ wt, mtcars), quick_linear(bayes_ridge, mpg ~ wt, mtcars))) {
    expect_identical(predict(butcher::butcher(fit), mtcars), predict(fit, mtcars))
  }
})

test_that("a bundled fit predicts in a session that has not loaded rustbart", {
  skip_if_not_installed("bundle")
  fits <- list(quick_bart(mpg ~ wt, mtcars), quick_linear(bayes_lasso, mpg ~ wt, mtcars))
  bundles <- lapply(fits, bundle::bundle)
  expect_identical(lapply(bundles, bundle::unbundle), fits)
  predicted <- in_new_session(function(one) predict(bundle::unbundle(one), mtcars), bundles[[1]])
  expect_identical(predicted, predict(fits[[1]], mtcars))
})

test_that("a parsnip fit survives both", {
  skip_on_cran()
  skip_if_not_installed("parsnip")
  skip_if_not_installed("butcher")
  spec <- parsnip::set_engine(parsnip::bart("regression", trees = 5), "rustbart", ndpost = 20)
  set.seed(1)
  fit <- parsnip::fit(spec, mpg ~ wt, mtcars)
  small <- butcher::butcher(fit)
  expect_null(small$fit$yhat.train)
  expect_identical(predict(small, mtcars), predict(fit, mtcars))
  skip_if_not_installed("bundle")
  expect_identical(predict(bundle::unbundle(bundle::bundle(small)), mtcars), predict(fit, mtcars))
})
