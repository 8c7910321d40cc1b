fit <- quick_bart(y ~ ., mixed_rows())

test_that("panels go in the caller's layout, and keep their coordinates", {
  local_null_device()
  par(mfrow = c(2, 2))
  margins <- par("mar")
  dependence <- pdbart(fit, xind = c("a", "soil"))
  expect_identical(par("mfg"), c(1L, 2L, 2L, 2L))
  plot(dependence, xind = "a", ylim = c(-5, 5), yaxs = "i", xlab = "Mine", col = "red")
  expect_identical(par("usr")[3:4], c(-5, 5))
  surface <- pd2bart(fit, xind = c("a", "b"))
  expect_identical(par("mfg"), c(2L, 2L, 2L, 2L))
  expect_equal(par("usr")[1:2], range(surface$levs[[1]]))
  plot(surface, justmedian = FALSE, zlim = c(0, 20))
  expect_identical(par("mfrow"), c(2L, 2L))
  expect_identical(par("mar"), margins)
})

test_that("unsorted, missing and single values can be drawn", {
  local_null_device()
  levs <- list(c(3, 1, 2, 2), c(0, NA), 0.5, NULL)
  expect_silent(pdbart(fit, xind = c("a", "gap", "b", "day"), levs = levs))
  expect_silent(pd2bart(fit, xind = c("a", "gap"), levs = levs[1:2]))
  expect_silent(pd2bart(fit, xind = c("b", "day"), levs = levs[3:4]))
  flat <- list(c(10, 20), c(10, 20))
  pd2bart(fit, xind = c("a", "b"), levs = flat) |>
    expect_message("`a` is held far outside") |>
    expect_message("`b` is held far outside") |>
    expect_silent()
})

test_that("plot.bart() shows the run behind the curves", {
  local_null_device()
  plot(fit)
  expected <- par("usr")
  plot(1)
  plot.bart(pdbart(fit, xind = 1, pl = FALSE))
  expect_equal(par("usr"), expected)
})

test_that("curves look as they did", {
  dependence <- pdbart(fit, xind = c("a", "site", "grade", "day"), pl = FALSE)
  dependence$fd <- lapply(dependence$levs, function(values) fixed_draws(sin(seq_along(values) / 2)))
  expect_drawing("curves", function() {
    par(mfrow = c(2, 2))
    plot(dependence)
  })
})

test_that("surfaces look as they did", {
  expect_drawing("surfaces", function() {
    par(mfrow = c(1, 2))
    for (pair in list(c("a", "b"), c("soil", "grade"))) {
      surface <- pd2bart(fit, xind = pair, levquants = 1:4 / 5, pl = FALSE)
      surface$fd <- fixed_draws(c(do.call(outer, lapply(surface$levs, seq_along))))
      plot(surface)
    }
  })
})
