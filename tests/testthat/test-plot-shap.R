rows <- mixed_rows()
fit <- quick_bart(y ~ . - time + offset(time), rows)

test_that("every kind of variable can be plotted from means, intervals and draws", {
  local_null_device()
  before <- par("mar")
  for (shap in list(
    bart_shap(fit),
    bart_shap(fit, interval = "credible"),
    bart_shap(fit, draws = TRUE)
  )) {
    expect_silent(plot(shap, top = 3, main = "All rows"))
    expect_silent(plot(shap, row = "7", top = 3))
    for (variable in c("a", "soil", "gap", "site", "grade", "wet", "day", "(offset)")) {
      expect_silent(plot(shap, variable = variable, col = "red"))
    }
  }
  expect_identical(par("mar"), before)
})

test_that("plots read the same numbers from intervals and from draws, for each class", {
  fit <- quick_bart(grade ~ a + y, rows, family = "multinomial")
  shap <- bart_shap(fit, interval = "credible")
  shown <- shap_of_class(shap, "mid")
  # fmt: skip
  expect_equal(shown$lwr, shap[, , "mid", "lwr"])
  expect_equal(shown$baseline, attr(shap, "baseline")[["mid"]])
  expect_equal(shap_of_class(bart_shap(fit, draws = TRUE), "mid"), shown)
})

test_that("a waterfall spans the baseline and the prediction", {
  local_null_device()
  shap <- bart_shap(fit, rows[3, ])
  plot(shap, top = 1, xaxs = "i")
  ends <- attr(shap, "baseline") + c(0, sum(shap) - shap[[which.max(abs(shap))]], sum(shap))
  expect_equal(par("usr")[1:2], range(ends))
})

test_that("bad choices are refused", {
  local_null_device()
  shap <- bart_shap(fit)
  expect_refused(plot(shap, variable = "nothing"), "names or positions")
  expect_refused(plot(shap, row = 500), "from 1 to 120")
  expect_refused(plot(shap, "beeswarm", row = 1), "no part")
  expect_refused(plot(shap, class = "low"), "each class")
  expect_refused(plot(bart_shap(fit, rows[0, ])), "no values")
})
