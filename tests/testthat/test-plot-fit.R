field <- field_data()

test_that("plot() restores the layout and leaves other settings alone", {
  fits <- list(
    quick_bart(y ~ ., field),
    quick_bart(y > 3 ~ ., field, keeptrainfits = FALSE),
    quick_bart(y ~ ., field, ndpost = 1, nskip = 0, keeptrees = FALSE),
    quick_bart(y ~ ., field, nchain = 9, weights = rep(0:1, 30))
  )
  on_null_device({
    par(mfrow = c(2, 2), cex = 1.1, mar = c(3, 3, 1, 1), las = 1)
    before <- par("mfrow", "cex", "mar", "las")
    for (fit in fits) {
      expect_silent(expect_invisible(plot(fit, main = "A fit", xlab = quote(x[1]))))
      expect_silent(plot.bart(fit, c(0.25, 0.75), c("red", "grey")))
      expect_identical(par("mfrow", "cex", "mar", "las"), before)
    }
  })
})

test_that("a large fit is shown by 400 rows that span the response", {
  set.seed(1)
  y <- rnorm(1e5)
  rows <- plotted_rows(list(y = y))
  expect_length(unique(rows), 400)
  expect_identical(range(y[rows]), range(y))
})

test_that("plot() refuses what it cannot draw", {
  expect_snapshot({
    refusal(plot(quick_bart(y ~ ., field), plquants = 95))
    refusal(plot(quick_bart(y ~ ., field, keeptrees = FALSE, keeptrainfits = FALSE)))
  })
})
