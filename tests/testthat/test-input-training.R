field <- field_data()
x <- field[1:3]
high <- field$y > 3

test_that("every kind of binary response gives probit for the event that print() names", {
  plain <- quick_bart(x, high + 0)
  expect_gt(mean(fitted(plain)[high]), mean(fitted(plain)[!high]) + 0.4)
  words <- ifelse(high, "yes", "no")
  events <- list(
    `TRUE` = high,
    `1` = as.integer(high),
    yes = words,
    yes = factor(words, c("no", "maybe", "yes")),
    a = factor(ifelse(high, "a", "b"), c("b", "a"))
  )
  for (kind in seq_along(events)) {
    fit <- quick_bart(x, events[[kind]])
    expect_same_draws(fit, plain)
    expect_output(print(fit), sprintf("Event: \"%s\"", names(events)[[kind]]))
  }
  reversed <- quick_bart(x, factor(words, c("yes", "no")))
  expect_output(print(reversed), "Event: \"no\"")
  expect_lt(cor(fitted(reversed), fitted(plain)), -0.9)
})

test_that("`family` overrides the choice", {
  expect_length(quick_bart(x, high, family = "gaussian")$sigma, 40)
  expect_same_draws(quick_bart(x, high + 1, family = "probit"), quick_bart(x, high))
})

test_that("ones and twos give regression, with a message", {
  expect_message(fit <- quick_bart(x, high + 1), "make it a factor")
  expect_identical(fit$family, "gaussian")
})

test_that("the units and storage of y do not change the fit", {
  y <- round(10 * field$y)
  plain <- quick_bart(x, y)
  for (held in list(as.integer(y), cbind(y), data.frame(y), ts(y))) {
    expect_same_draws(quick_bart(x, held), plain)
  }
  expect_equal(quick_bart(x, y + 1e9)$yhat.train - 1e9, plain$yhat.train, tolerance = 1e-6)
  for (unit in c(1e-12, 1e150)) {
    fit <- quick_bart(x, y * unit)
    expect_equal(fit$sigma / unit, plain$sigma)
    expect_equal(
      predict(fit, interval = "prediction") / unit,
      predict(plain, interval = "prediction")
    )
  }
})

test_that("a response with next to no noise fits", {
  for (noise in c(0, 1e-6)) {
    y <- field$x + noise * rev(field$z)
    fit <- quick_bart(field$x, y, nskip = 200)
    expect_true(all(is.finite(c(fit$yhat.train, fit$sigma, predict(fit, interval = "prediction")))))
    expect_lt(error_of(fitted(fit), y), 0.03)
  }
})

test_that("rare events, separation and a far offset give finite draws near the event rate", {
  set.seed(1)
  x <- runif(1000)
  rate <- function(y, ...) {
    fit <- quick_bart(x, y, ntree = 50, ndpost = 200, nskip = 300, ...)
    expect_true(all(is.finite(fit$yhat.train)))
    mean(fitted(fit))
  }
  expect_lt(abs(rate(seq_along(x) == 1) - 0.001), 0.004)
  expect_lt(abs(rate(x > 0.5) - mean(x > 0.5)), 0.02)
  expect_lt(abs(rate(rep(0:1, 500), binaryOffset = -8) - 0.5), 0.03)
})

test_that("rows of zero weight are as if left out", {
  far <- rbind(field, data.frame(x = c(-50, NA), z = 99, soil = "clay", y = c(1e6, -1e6)))
  for (usequants in c(NA, FALSE)) {
    fit <- quick_bart(y ~ ., far, weights = c(field$z, 0, 0), usequants = usequants)
    without <- quick_bart(y ~ ., field, weights = z, usequants = usequants)
    expect_identical(fit$sigma, without$sigma)
    expect_identical(fit$sigest, without$sigest)
    expect_identical(predict(fit, far, draws = TRUE), predict(without, far, draws = TRUE))
  }
  expect_identical(dim(fit$yhat.train), c(40L, 62L))
  expect_identical(nobs(fit), 60L)
})

test_that("rescaling the weights changes only sigma's units", {
  fit <- quick_bart(x, field$y, weights = field$z)
  scaled <- quick_bart(x, field$y, weights = 100 * field$z)
  expect_equal(scaled$yhat.train, fit$yhat.train)
  expect_equal(scaled$sigma, 10 * fit$sigma)
  expect_equal(predict(scaled, interval = "prediction"), predict(fit, interval = "prediction"))
})

test_that("an offset is added to a fit of what remains", {
  known <- 100 * seq_len(60)
  fit <- quick_bart(x, field$y + known, x[1:2, ], offset = known, offset.test = 5)
  plain <- quick_bart(x, field$y)
  expect_equal(fitted(fit) - known, fitted(plain), tolerance = 1e-6)
  expect_equal(
    fit$yhat.test.mean - 5,
    predict(plain, x[1:2, ]),
    tolerance = 1e-6,
    ignore_attr = "names"
  )
  expect_equal(predict(fit, x, offset = known), fitted(fit))
})

test_that("a response that cannot be fitted is refused with its cause", {
  y <- field$y
  expect_snapshot({
    refusal(bart(x))
    refusal(bart(x, y ~ .))
    refusal(bart(x, field$soil, family = "probit"))
    refusal(bart(x, rep(c("", "no", "yes"), 20)))
    refusal(bart(x, paste0(rep(10:19, 6), ",5")))
    refusal(bart(x, rep(TRUE, 60)))
    refusal(bart(x, rep(2, 60)))
    refusal(bart(x, replace(y, 3, Inf)))
    refusal(bart(x, replace(y, 3, NA)))
    refusal(bart(x, y[-1]))
    refusal(bart(x, NULL))
    refusal(bart(x, cbind(y, y, y)))
    refusal(bart(x, as.list(y)))
    refusal(bart(x, y, family = "probit"))
  })
})

test_that("weights and offsets that cannot be used are refused", {
  y <- field$y
  expect_snapshot({
    refusal(bart(x, y, weights = c(1, -1, 3:60)))
    refusal(bart(x, y, weights = c(1, NA, 3:60)))
    refusal(bart(x, y, weights = 1))
    refusal(bart(y ~ ., field, weights = 1:3))
    refusal(bart(y ~ ., field, weights = soil))
    refusal(bart(x, y, weights = rep(0, 60)))
    refusal(bart(x, high, weights = field$z, family = "probit"))
    refusal(bart(x, y, offset = 1:2))
    refusal(bart(x, y, offset = y))
    refusal(bart(x, y, x, offset = field$z))
    refusal(bart(x, y, offset.test = 1))
    refusal(predict(quick_bart(x, y, offset = field$z), x))
  })
})

test_that("a call without predictors says what it lacks", {
  for (fit in list(bart, bart_cv, bart_prior, bayes_ridge)) {
    expect_refused(fit(data = airquality), "`data` was given without a formula")
  }
  expect_refused(bart(y.train = 1:9), "The predictors are missing")
})
