# tools/save-fixtures.R made these fits. If they stop working, so do those that users have saved.
saved <- function(family) {
  readRDS(testthat::test_path("fixtures", sprintf("format-1-%s.rds", family)))
}

for (family in c("gaussian", "probit")) {
  test_that(paste("a saved", family, "fit gives its recorded predictions"), {
    old <- saved(family)
    expect_equal(predict(old$fit, old$newdata, type = "link", draws = TRUE), old$draws)
    expect_equal(
      predict(old$fit, old$newdata, interval = "credible"),
      old$intervals,
      ignore_attr = "dimnames"
    )
    expect_equal(predict(old$fit, type = "link", draws = TRUE), old$fit$yhat.train)
  })

  test_that(paste("a saved", family, "fit prints, summarises and extends"), {
    old <- saved(family)
    expect_output(print(old$fit), "12 draws from 2 chains")
    expect_output(print(summary(old$fit)), "Leaves in a tree")
    set.seed(1)
    longer <- bart_extend(old$fit, 12, verbose = FALSE)
    draws <- predict(longer, old$newdata, type = "link", draws = TRUE)
    expect_equal(longer$chain, rep(1:2, each = 12))
    # The last row borrows a missing value from rows that depend on the draw's position.
    expect_equal(draws[c(1:6, 13:18), -8], old$draws[, -8])
  })
}

test_that("the saved regression has rules for subsets of levels and for missing values", {
  fit <- saved("gaussian")$fit
  expect_equal(fit$encoding$subsets[fit$encoding$columns == "site"], 12)
  expect_true(anyNA(fit$x.train$rain))
  expect_true(all(colSums(fit$varcount)[c("site", "log(rain)")] > 0))
})
