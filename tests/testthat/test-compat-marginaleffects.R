skip_on_cran()
skip_if_not_installed("marginaleffects")
skip_if_not_installed("collapse")
withr::local_options(marginaleffects_posterior_center = "mean")

expect_same_table <- function(theirs, ours) {
  testthat::expect_equal(
    c(theirs$estimate, theirs$conf.low, theirs$conf.high),
    c(ours$estimate, ours$lwr, ours$upr),
    tolerance = 1e-6
  )
}

test_that("averages agree with bart_contrast() and bart_scenarios()", {
  data <- awkward_data()
  fits <- list(
    awkward_fit(keeptrainfits = FALSE),
    quick_bart(wet ~ log(x) + soil + offset(shift), data),
    quick_bart(wet ~ x + soil + offset(shift), data, offset = z / 2),
    with(data[-c(2, 7), ], quick_bart(data.frame(x, soil), y, weights = w, offset = shift))
  )
  soils <- c("clay", "loam")
  for (fit in fits) {
    for (type in c("response", "link")) {
      expect_same_table(
        marginaleffects::avg_comparisons(fit, variables = list(soil = soils), type = type),
        bart_contrast(fit, list(soil = soils), type = type)
      )
    }
    expect_same_table(
      marginaleffects::avg_comparisons(fit, variables = list(x = c(0.2, 0.8)), conf_level = 0.8),
      bart_contrast(fit, list(x = c(0.2, 0.8)), level = 0.8)
    )
    expect_same_table(
      marginaleffects::avg_predictions(fit, variables = list(soil = soils)),
      bart_scenarios(fit, list(soil = soils))
    )
  }
})

test_that("each row, unnamed columns and the default variables work", {
  fit <- quick_bart(cbind(mtcars$am, mtcars$wt), mtcars$mpg)
  expect_same_table(
    marginaleffects::comparisons(fit, variables = "x1"),
    bart_contrast(fit, list(x1 = 0:1), each = TRUE)
  )
  expect_setequal(marginaleffects::avg_comparisons(awkward_fit())$term, c("x", "soil"))
  fit <- quick_bart(log(mpg) ~ poly(hp, 2) + wt, mtcars)
  expect_identical(marginaleffects::avg_comparisons(fit)$term, c("hp", "wt"))
})

test_that("repeated rows, which marginaleffects merges, keep their share of an average", {
  fit <- quick_bart(mpg ~ am + vs, mtcars, ndpost = 200)
  expect_same_table(
    marginaleffects::avg_comparisons(fit, variables = "am"),
    bart_contrast(fit, list(am = 0:1))
  )
})

test_that("grids keep offsets, and averages can use the fit's weights", {
  data <- awkward_data()[-c(2, 3, 5, 7), ]
  fit <- quick_bart(y ~ x + soil + offset(shift), data, weights = w, offset = z)
  grid <- marginaleffects::datagrid(model = fit, x = c(0.1, 0.9))
  expect_equal(
    marginaleffects::predictions(fit, grid)$estimate,
    predict(fit, grid, offset = mean(data$z))
  )
  expect_equal(
    marginaleffects::avg_predictions(fit, wts = TRUE)$estimate,
    weighted.mean(fitted(fit), data$w),
    tolerance = 1e-6
  )
  expect_error(marginaleffects::predictions(fit, data), "needs a column `.offset`")
})

test_that("a linear model's slope is its coefficient, and trees have none", {
  fit <- quick_linear(bayes_lasso, mpg ~ wt + hp, mtcars)
  expected <- summary(fit)$coefficients["wt", ]
  expect_same_table(marginaleffects::avg_comparisons(fit, variables = "wt"), expected)
  expect_same_table(marginaleffects::avg_slopes(fit, variables = "wt"), expected)
  trees <- awkward_fit()
  expect_refused(marginaleffects::avg_slopes(trees), "step function")
  expect_refused(marginaleffects::hypotheses(trees), "cannot test")
  expect_refused(marginaleffects::avg_predictions(trees, vcov = "HC3"), "posterior draws")
})
