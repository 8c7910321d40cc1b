field <- transform(field_data(), x = round(3000 * x) + 1)

for (package in c("bit64", "data.table", "haven", "hms", "lubridate", "units")) {
  skip_if_not_installed(package)
}

test_that("a class is read by its value, in every role", {
  start <- as.POSIXct("2020-01-01", tz = "UTC")
  classes <- list(
    bit64::as.integer64,
    haven::labelled,
    hms::hms,
    lubridate::seconds_to_period,
    lubridate::dseconds,
    function(v) lubridate::interval(start, start + v),
    data.table::as.ITime,
    function(v) units::set_units(v, "m", mode = "standard")
  )
  for (as_class in classes) {
    held <- field
    held$x <- as_class(field$x)
    held$o <- as_class(round(100 * field$z))
    plain <- transform(field, o = round(100 * z))
    for (formula in c(y ~ x, y ~ sqrt(as.numeric(x)), x ~ z + offset(o))) {
      fit <- quick_bart(formula, held, weights = o, family = "gaussian")
      expect_same_draws(fit, quick_bart(formula, plain, weights = o, family = "gaussian"))
      expect_equal(predict(fit, held[3:1, ]), fitted(fit)[3:1], tolerance = 1e-6)
    }
    expect_same_draws(
      quick_bart(held$x, held$x, weights = held$o, offset = held$o, family = "gaussian"),
      quick_bart(plain$x, plain$x, weights = plain$o, offset = plain$o, family = "gaussian")
    )
  }
})

test_that("declared missing codes are missing before any function sees them", {
  coded <- field
  coded$x <- haven::labelled_spss(replace(field$x, 1:9, 9999), na_range = c(9000, Inf))
  plain <- transform(field, x = replace(x, 1:9, NA))
  expect_same_draws(quick_bart(y ~ log(x), coded), quick_bart(y ~ log(x), plain))
  expect_same_draws(quick_bart(y ~ log(coded$x), field), quick_bart(y ~ log(x), plain))
  expect_same_draws(quick_bart(log(x) ~ z, coded), quick_bart(log(x) ~ z, plain))
})

test_that("new rows, offsets and held values are converted to the training units", {
  metres <- transform(field, x = units::set_units(x, "m"), y = units::set_units(y, "m"))
  km <- transform(metres, x = units::set_units(x, "km"))
  for (formula in c(y ~ x, y ~ log(as.numeric(x)), y ~ z + offset(x))) {
    fit <- quick_bart(formula, metres)
    expect_equal(predict(fit, km), fitted(fit), tolerance = 1e-6)
    expect_refused(predict(fit, transform(field, x = units::set_units(x, "kg"))), "is in kg")
  }
  expect_equal(quick_bart(y ~ z, km, offset = x)$offset, field$x)
  fit <- quick_bart(y ~ x, metres)
  at <- function(x) bart_scenarios(fit, list(x = x))$estimate
  expect_equal(at(km$x[1:2]), at(metres$x[1:2]))
  expect_refused(predict(quick_bart(y ~ x, field), km), "`x` is in km")
  minutes <- transform(field, x = as.difftime(x, units = "mins"))
  for (formula in c(y ~ x, y ~ as.numeric(x))) {
    fit <- quick_bart(formula, minutes)
    seconds <- transform(field, x = hms::hms(minutes = x))
    expect_equal(predict(fit, seconds), fitted(fit), tolerance = 1e-6)
  }
})

test_that("a fit shares no memory with a data.table", {
  d <- data.table::as.data.table(field)
  fits <- list(
    quick_bart(y ~ . + I(z), d, weights = z, offset = x),
    quick_bart(d[, 1:3], d$y, weights = d$z, offset = d$x),
    quick_bart(d, d$y),
    quick_bart(d$x, d$y),
    bayes_ridge(d$y ~ d$x),
    do.call(bayes_ridge, list(d, d$y))
  )
  before <- serialize(fits, NULL)
  data.table::setorder(d, x)
  data.table::setnames(d, toupper)
  expect_identical(serialize(fits, NULL), before)
})
