skip_on_cran()
skip_if_not_installed("parsnip")

quick_spec <- function(mode, ...) {
  spec <- parsnip::bart(mode, trees = 20, ...)
  set.seed(1)
  parsnip::set_engine(spec, "rustbart", ndpost = 40, nskip = 20)
}

test_that("fit() and fit_xy() pass on arguments, factors and missing values untouched", {
  data <- awkward_data()[-c(2, 7), ]
  spec <- function() {
    quick_spec(
      "regression",
      prior_terminal_node_coef = 0.8,
      prior_terminal_node_expo = 1.5,
      prior_outcome_range = 3
    )
  }
  direct <- quick_bart(y ~ x + soil, data, base = 0.8, power = 1.5, k = 3)
  by_formula <- parsnip::fit(spec(), y ~ x + soil, data)
  by_xy <- parsnip::fit_xy(spec(), data[c("x", "soil")], data$y)
  for (fit in list(by_formula, by_xy)) {
    expect_same_draws(fit$fit, direct)
    expect_identical(predict(fit, data)$.pred, predict(direct, data), ignore_attr = "names")
  }
})

test_that("regression has intervals, raw draws, offsets and case weights", {
  data <- awkward_data()
  direct <- awkward_fit()
  weights <- parsnip::importance_weights(data$w)
  data$weights <- 1
  fit <- parsnip::fit(quick_spec("regression"), y ~ x + soil + offset(shift), data, weights)
  expect_same_draws(fit$fit, direct)
  expect_refused(predict(fit, data, "pred_int"), "depends on its weight")
  weights <- parsnip::importance_weights(rep(4, 40))
  fit <- parsnip::fit(quick_spec("regression"), y ~ x + soil + offset(shift), data, weights)
  direct <- fit$fit
  for (kind in list(c("conf_int", "credible"), c("pred_int", "prediction"))) {
    found <- predict(fit, data, kind[[1]], level = 0.8)
    expected <- predict(direct, data, interval = kind[[2]], level = 0.8)
    expect_equal(
      as.list(found),
      list(.pred_lower = expected[, 2], .pred_upper = expected[, 3]),
      ignore_attr = c("level", "names")
    )
  }
  draws <- predict(fit, data, "raw", opts = list(draws = TRUE))
  expect_identical(draws, predict(direct, data, draws = TRUE))
  spread <- function(type) predict(fit, data[1, ], type, std_error = TRUE)$.std_error
  expect_equal(spread("conf_int"), sd(draws[, 1]))
  expect_equal(
    spread("pred_int")^2,
    var(draws[, 1]) + mean(direct$sigma^2) / 4
  )
})

test_that("the mode decides the family", {
  expect_identical(parsnip::fit(quick_spec("regression"), am ~ wt, mtcars)$fit$family, "gaussian")
  three <- parsnip::fit(quick_spec("classification"), Species ~ ., iris)
  expect_identical(three$fit$family, "multinomial")
})

test_that("classification has a column for each level, in the outcome's order", {
  data <- awkward_data()
  data$wet <- factor(data$wet, c("yes", "unused", "no"))
  fit <- parsnip::fit(quick_spec("classification"), wet ~ x + soil, data)
  no <- predict(fit$fit, data, interval = "credible", level = 0.8)
  expect_equal(
    as.list(predict(fit, data, "prob")),
    list(.pred_yes = 1 - no[, 1], .pred_unused = numeric(40), .pred_no = no[, 1]),
    ignore_attr = "names"
  )
  expect_identical(
    predict(fit, data)$.pred_class,
    factor(ifelse(no[, 1] > 0.5, "no", "yes"), levels(data$wet)),
    ignore_attr = "names"
  )
  credible <- predict(fit, data, "conf_int", level = 0.8)
  expect_equal(cbind(credible$.pred_lower_no, 1 - credible$.pred_lower_yes), unname(no[, 2:3]))
  expect_equal(cbind(1 - credible$.pred_upper_yes, credible$.pred_upper_no), unname(no[, 2:3]))
  indicator <- predict(fit, data, "pred_int", level = 0.5)
  expect_equal(indicator$.pred_lower_no, (no[, 1] > 0.75) + 0, ignore_attr = "names")
  expect_equal(indicator$.pred_upper_no, (no[, 1] > 0.25) + 0, ignore_attr = "names")
  expect_equal(predict(fit, data, "raw"), no[, 1])
  expect_identical(nrow(predict(fit, data[1, ], "prob")), 1L)
})

test_that("a call meant for parsnip's bart() reaches it, and no other does", {
  expect_identical(bart(), parsnip::bart())
  expect_identical(bart(trees = 5, mode = "regression"), parsnip::bart("regression", trees = 5))
  expect_identical(bart("classification", trees = 5), parsnip::bart("classification", trees = 5))
  expect_refused(bart(NULL, 1:3), "must be a matrix")
  soil <- as.character(field_data()$soil)
  y <- field_data()$y
  set.seed(1)
  fit <- bart(soil, y, ntree = 20, ndpost = 40, nskip = 20)
  expect_same_draws(fit, quick_bart(factor(soil), y))
  expect_identical(fit$call$x.train, quote(soil))
})

test_that("the engine is there in either load order", {
  predicted <- lapply(list(c("parsnip", "rustbart"), c("rustbart", "parsnip")), function(order) {
    in_new_session(
      function(order) {
        lapply(order, library, character.only = TRUE)
        spec <- set_engine(bart(mode = "regression", trees = 5), "rustbart", ndpost = 20)
        set.seed(1)
        predict(fit(spec, mpg ~ wt, mtcars), mtcars)$.pred
      },
      order
    )
  })
  expect_length(predicted[[1]], 32)
  expect_identical(predicted[[1]], predicted[[2]])
})

test_that("frequency weights repeat rows, in both modes", {
  data <- awkward_data()[-c(2, 7), ]
  times <- rep_len(0:3, nrow(data))
  long <- data[rep(seq_along(times), times), ]
  weights <- parsnip::frequency_weights(times)
  fit <- parsnip::fit(quick_spec("regression"), y ~ x, data, weights)
  expect_same_draws(fit$fit, quick_bart(y ~ x, long))
  fit <- parsnip::fit_xy(quick_spec("classification"), data["x"], data$wet, weights)
  expect_same_draws(fit$fit, quick_bart(wet ~ x, long))
})

test_that("an engine's offset is read from new rows", {
  data <- awkward_data()
  spec <- parsnip::bart("regression", trees = 20)
  with_offset <- parsnip::set_engine(spec, "rustbart", ndpost = 40, nskip = 20, offset = 2 * shift)
  set.seed(1)
  fit <- parsnip::fit(with_offset, y ~ x, data)
  direct <- quick_bart(y ~ x + offset(2 * shift), data)
  expect_equal(predict(fit, data)$.pred, unname(predict(direct, data)))
  outside <- parsnip::set_engine(spec, "rustbart", offset = data$shift)
  expect_error(parsnip::fit(outside, y ~ x, data), "columns of the data")
})

test_that("both ends of every range to tune over fit", {
  skip_if_not_installed("dials")
  ranges <- generics::tunable(quick_spec("regression"))
  ranges <- ranges[ranges$component_id == "main", ]
  ends <- lapply(ranges$call_info, function(info) {
    dials::value_seq(getExportedValue(info$pkg, info$fun)(info$range), 2)
  })
  for (end in 1:2) {
    values <- setNames(lapply(ends, `[[`, end), ranges$name)
    spec <- do.call(parsnip::set_args, c(list(quick_spec("regression")), values))
    settings <- parsnip::fit(spec, mpg ~ wt, mtcars)$fit$settings
    expect_equal(unname(settings[c("ntree", "base", "power", "k")]), unname(values))
  }
})
