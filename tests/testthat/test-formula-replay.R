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
  expect_replayed(y ~ x + offset(scale(z)))
  expect_replayed(y ~ base::scale(x, TRUE, FALSE))
  either <- function(rule) ifelse(eval(rule[[2]], environment(rule)), eval(rule[[3]]), 0)
  expect_replayed(y ~ either(z > 1.5 ~ 1))
  column <- "z"
  expect_replayed(get("y") ~ get(column) + log(eval(as.name(column))))
  expect_replayed(y ~ factor(x > 0.9, labels = c("low", "high")))
  expect_replayed(y ~ relevel(factor(as.character(soil)), "sand"))
  expect_replayed(y ~ factor(round(3 * x)) + interaction(soil, z > 1.5))
  expect_replayed(y ~ vapply(x, function(z) z^2, 0))
})

test_that("a spline of only missing values is missing", {
  fit <- quick_bart(y ~ splines::ns(x, 3) + z, field)
  new <- data.frame(x = c(NA, 0.5), z = 1.5)
  expect_equal(suppressMessages(predict(fit, new[1, ])), suppressMessages(predict(fit, new))[1])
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

test_that("a term that depends on other rows, or on R's choice of units, is refused by name", {
  start <- as.POSIXct("2020-01-01", tz = "UTC")
  data <- transform(field, text = as.character(soil), end = start + 86400 * (1 + x))
  elapsed <- function(time) as.numeric(time - start)
  terms <- expression(
    rank(x),
    cumsum(x),
    cummax(x),
    seq_along(x),
    cut(x, 3),
    ave(x, soil),
    duplicated(soil),
    c(NA, diff(x)),
    I(x - mean(x)),
    I(x / max(x)),
    pmin(x, quantile(x, 0.99)),
    ifelse(is.na(x), mean(x, na.rm = TRUE), x),
    as.integer(factor(text)),
    I(1:60),
    I(x + runif(length(x))),
    offset(rank(z)),
    as.numeric(end - start),
    as.numeric(difftime(end, start)),
    elapsed(end)
  )
  for (term in terms) {
    formula <- eval(bquote(y ~ z + .(term)))
    for (model in list(bart, bart_cv, bayes_ridge)) {
      expect_refused(model(formula, data), paste0(deparse1(term), "` cannot be computed"))
    }
  }
  expect_replayed(y ~ I(end - start) + as.numeric(end - start, units = "days"), data)
})

test_that("dependence that only new rows reveal is refused", {
  fit <- quick_bart(y ~ I(x / max(x, 1)), field)
  expect_refused(predict(fit, data.frame(x = c(0.5, 7))), "one row at a time")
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
