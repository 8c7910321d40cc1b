# tools/save-fixtures.R made these fits with the release that wrote format 1.
released <- function(name) {
  readRDS(testthat::test_path("fixtures", sprintf("format-1-%s.rds", name)))
}

for (name in c("matrix", "terms", "classes", "tuned", "ridge", "lasso")) {
  old <- released(name)
  model <- if (name == "tuned") old$fit$fit else old$fit

  test_that(paste("a released fit predicts as it did:", name), {
    expect_identical(model$format, 1L)
    expect_equal(predict(old$fit, old$newdata, type = "link", draws = TRUE), old$draws)
    intervals <- predict(old$fit, old$newdata, interval = "credible")
    expect_equal(unname(intervals), unname(old$intervals))
    expect_equal(fitted(old$fit), old$fitted)
  })

  test_that(paste("a released fit prints, summarises and plots as it did:", name), {
    expect_identical(capture.output(print(old$fit)), old$printed)
    same <- setdiff(names(old$summary), "importance")
    expect_equal(unclass(summary(model))[same], old$summary[same])
    if (inherits(model, "rustbart")) {
      splits <- bart_importance(model, type = "splits")
      expect_equal(splits, old$summary$importance, ignore_attr = "about")
      expect_silent(on_null_device(plot(old$summary$importance)))
    }
    expect_silent(on_null_device(plot(old$fit)))
  })

  if (inherits(model, "rustbart")) {
    test_that(paste("a released fit extends, and gives its partial dependence:", name), {
      set.seed(1)
      longer <- bart_extend(model, 12, verbose = FALSE)
      expect_identical(longer$format, fit_format)
      draws <- predict(longer, old$newdata, type = "link", draws = TRUE)
      expect_equal(draws[c(1:6, 13:18), ], old$draws)
      expect_exact(pdbart(model, xind = 1, pl = FALSE), model, model$x.train |> as.data.frame())
    })
  }
}

test_that("a released fit finds the weights of new rows, and its offset in the model frame", {
  old <- released("terms")
  ends <- function(...) predict(old$fit, old$newdata, interval = "prediction", ...)
  expect_identical(ends(), ends(weights = old$newdata$area))
  expect_equal(model.frame(old$fit)[["offset(log(area))"]], old$fit$offset)
})

test_that("a released fit reads durations as it did, also inside a function", {
  skip_if_not_installed("lubridate")
  old <- released("durations")
  expect_equal(predict(old$fit, old$newdata, draws = TRUE), old$draws)
  expect_equal(predict(old$fit, draws = TRUE), old$fit$yhat.train)
})
