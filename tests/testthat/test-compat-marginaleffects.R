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
  all <- marginaleffects::avg_comparisons(awkward_fit(), awkward_data()[-3, ])
  expect_setequal(all$term, c("x", "soil"))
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
    predict(fit, grid, offset = mean(data$z)),
    ignore_attr = "names"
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

test_that("no form of derivative is taken of trees, bare, in parsnip or in a workflow", {
  skip_if_not_installed("workflows")
  skip_if_not_installed("mlr3")
  data <- field_data()
  spec <- parsnip::set_engine(parsnip::bart("regression", trees = 5), "rustbart", ndpost = 20)
  fit <- parsnip::fit(spec, y ~ x, data)
  flow <- parsnip::fit(workflows::workflow(y ~ x, spec), data)
  for (model in list(fit$fit, fit, flow)) {
    expect_refused(marginaleffects::avg_slopes(model, data, "x"), "no slope")
    expect_refused(marginaleffects::comparisons(model, data, "x", "eyex"), "no slope")
  }
  expect_refused(marginaleffects::slopes(fit, data, vcov = FALSE), "no slope")
  learner <- mlr3::lrn("regr.rustbart", ntree = 5, ndpost = 20)$train(mlr3::as_task_regr(data, "y"))
  data$x[[1]] <- NA
  for (model in list(flow, learner)) {
    expect_error(marginaleffects::slopes(model, data[-1, ], "x", vcov = FALSE), "no slope")
    expect_error(marginaleffects::comparisons(model, data, "x"), "`x` is missing")
    expect_identical(nrow(marginaleffects::comparisons(model, data[-1, ], "x")), 59L)
  }
})

test_that("a step is refused in rows that lack its variable, and in no others", {
  data <- field_data()
  data$x[1:30] <- NA
  fit <- quick_bart(y ~ x + z, data)
  effect <- function(...) marginaleffects::avg_comparisons(fit, ...)$estimate
  shifted <- predict(fit, transform(data, z = z + 0.1)) - predict(fit, data)
  expect_equal(effect(variables = list(z = 0.1)), mean(shifted))
  expect_error(effect(variables = list(x = 0.2)), "`x` is missing")
  expect_error(effect(variables = list(z = 0.1, x = 0.2), cross = TRUE), "`x` is missing")
  expect_length(effect(newdata = data[31:60, ]), 2)
})

test_that("weights go by their name, and ndraws and new.levels are used", {
  data <- awkward_data()[-c(2, 3, 5, 7), ]
  fit <- bart(y ~ x + soil, data, weights = w, ntree = 20, ndpost = 40, nthread = 1)
  expect_equal(
    marginaleffects::avg_predictions(fit, wts = "w")$estimate,
    weighted.mean(fitted(fit), data$w),
    tolerance = 1e-6
  )
  new <- data.frame(x = 0.5, soil = "peat")
  found <- suppressWarnings(
    marginaleffects::predictions(fit, new, new.levels = "missing", ndraws = 2)
  )
  draws <- predict(fit, new, new.levels = "missing", draws = TRUE)
  expect_equal(found$estimate, mean(draws[c(1, 40)]))
})

test_that("a parsnip fit has the posterior's intervals", {
  skip_if_not_installed("parsnip")
  data <- awkward_data()[-c(2, 7), ]
  fit <- function(mode, formula) {
    spec <- parsnip::set_engine(parsnip::bart(mode, trees = 5), "rustbart", ndpost = 40)
    parsnip::fit(spec, formula, data)
  }
  vary <- list(x = c(0.2, 0.8))
  numbers <- fit("regression", y ~ x + soil)
  expect_same_table(
    marginaleffects::avg_comparisons(numbers, data, vary),
    bart_contrast(numbers$fit, vary)
  )
  classes <- fit("classification", wet ~ x + soil)
  found <- marginaleffects::avg_comparisons(classes, data, vary, type = "prob")
  expect_same_table(found[found$group == "yes", ], bart_contrast(classes$fit, vary))
  expect_equal(sum(found$estimate), 0)
})

test_that("a level that no training row has is not the reference", {
  data <- transform(mtcars, cyl = factor(cyl), gear = ordered(gear, 2:5))
  fit <- short_fit(mpg ~ cyl + as.integer(gear), data, subset = cyl != "4")
  theirs <- marginaleffects::avg_comparisons(fit, variables = "cyl")
  expect_equal(theirs$contrast, "8 - 6")
  expect_same_table(theirs, bart_contrast(fit, list(cyl = c("6", "8"))))
  expect_equal(marginaleffects::predictions(fit)$estimate, unname(fitted(fit)), tolerance = 1e-6)
})

test_that("a level that is in no row of `newdata` brings no message", {
  data <- subset(field_data(), soil != "sand")
  fit <- quick_bart(y ~ x + soil, field_data(), subset = soil != "sand")
  expect_no_message(found <- marginaleffects::predictions(fit, newdata = data))
  expect_equal(found$estimate, unname(predict(fit, data)))
})
