field <- field_data()

# nolint start: object_usage_linter.
# Any rows of the training data, given as new ones, must get their training values.
expect_replayed <- function(formula, data = field, new = data) {
  fit <- quick_bart(formula, data)
  for (rows in list(60:1, 7:12, 3, integer())) {
    testthat::expect_equal(
      predict(fit, droplevels(new[rows, ])),
      fitted(fit)[rows],
      tolerance = 1e-6,
      label = deparse1(formula)
    )
  }
}
# nolint end

test_that("terms are rebuilt with the training constants", {
  knots <- c(0.3, 0.6)
  expect_replayed(y ~ poly(x, 2) + scale(z) + log(z))
  expect_replayed(y ~ poly(x, z, degree = 2))
  expect_replayed(y ~ splines::ns(x, 3) + splines::bs(x, knots = knots))
  expect_replayed(y ~ scale(x)[, 1] + I(scale(z)^2))
  expect_replayed(y ~ I((x - mean(x)) / sd(x)) + I(z > median(z)))
  expect_replayed(y ~ cut(x, quantile(x), include.lowest = TRUE))
  expect_replayed(y ~ x + offset(z - mean(z)))
  expect_replayed(y ~ factor(round(3 * x)) + interaction(soil, z > 1.5))
  expect_replayed(y ~ vapply(x, function(z) z^2, 0))
})

test_that("a summary that only new rows bring into play is the training one", {
  fit <- quick_bart(y ~ ifelse(is.na(x), mean(x, na.rm = TRUE), x), field)
  expect_identical(
    predict(fit, data.frame(x = c(NA, 1))),
    predict(fit, data.frame(x = c(mean(field$x), 1)))
  )
})

test_that("a spline of only missing values is missing", {
  fit <- quick_bart(y ~ splines::ns(x, 3), field)
  expect_equal(predict(fit, data.frame(x = NA)), predict(fit, data.frame(x = c(NA, 0.5)))[[1]])
})

test_that("functions see the training levels, units and time zone", {
  expect_replayed(
    y ~ as.integer(soil),
    new = transform(field, soil = factor(soil, rev(levels(soil))))
  )
  expect_replayed(y ~ as.integer(soil), new = transform(field, soil = as.character(soil)))
  data <- transform(
    field,
    wait = as.difftime(x, units = "days"),
    when = as.POSIXct("2020-01-01", tz = "UTC") + 86400 * x
  )
  new <- data
  units(new$wait) <- "hours"
  attr(new$when, "tzone") <- "Asia/Tokyo"
  expect_replayed(y ~ as.numeric(wait), data, new)
  expect_replayed(y ~ as.numeric(format(when, "%H")), data, new)
})

test_that("factor() takes its labels in any type", {
  data <- transform(field, grade = round(3 * x))
  expect_replayed(y ~ factor(grade), data, transform(data, grade = factor(grade)))
})

test_that("matrix columns are replayed", {
  data <- field["y"]
  data$m <- as.matrix(field[1:2])
  expect_replayed(y ~ m, data)
  expect_replayed(y ~ scale(m) + m[, "x"] + rowSums(m), data)
  fit <- quick_bart(y ~ m[, 1], data)
  expect_refused(predict(fit, list(m = data$m[, 2:1])), "`m` must have the same columns")
})

test_that("a term that depends on other rows fits, but is not rebuilt", {
  data <- transform(field, text = as.character(soil))
  formulas <- list(
    y ~ rank(x),
    y ~ cumsum(x),
    y ~ seq_along(x),
    y ~ cut(x, 3),
    y ~ ave(x, soil),
    y ~ as.integer(factor(rev(text))),
    y ~ I(1:60),
    y ~ x + offset(rank(z))
  )
  for (formula in formulas) {
    fit <- quick_bart(formula, data)
    expect_length(predict(fit), 60)
    expect_refused(predict(fit, data), "one new row at a time")
  }
})

test_that("what cannot be rebuilt is refused by name", {
  expect_snapshot({
    refusal(predict(quick_bart(y ~ rank(x), field), field))
    refusal(predict(quick_bart(field$y ~ field$x), field))
    refusal(predict(quick_bart(y ~ field$x, field), field))
    refusal(predict(quick_bart(y ~ I(z > 1.5), field), data.frame(z = "10")))
    refusal(predict(quick_bart(y ~ x + offset(z), field), data.frame(x = 1, z = NA)))
  })
})
