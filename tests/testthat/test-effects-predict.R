field <- field_data()
regression <- quick_bart(y ~ ., field)
probit <- quick_bart(ifelse(y > 3, "high", "low") ~ ., field)

test_that("means, intervals and standard deviations summarise the draws", {
  for (fit in list(regression, probit)) {
    draws <- predict(fit, field, draws = TRUE)
    ends <- column_quantiles(draws, c(0.1, 0.9))
    expected <- cbind(fit = colMeans(draws), lwr = ends[1, ], upr = ends[2, ])
    expect_equal(predict(fit, field), expected[, "fit"], tolerance = 1e-6, ignore_attr = "names")
    result <- predict(fit, field, interval = "credible", level = 0.8, se.fit = TRUE)
    expect_named(result, c("fit", "se.fit", "df", "residual.scale"))
    expect_equal(result$fit, expected, tolerance = 1e-6, ignore_attr = "dimnames")
    expect_equal(result$se.fit, apply(draws, 2, sd), tolerance = 1e-6, ignore_attr = "names")
    expect_identical(predict(fit), predict(fit, field))
  }
})

test_that("probit gives probabilities, the link or the class", {
  link <- predict(probit, field, type = "link", draws = TRUE)
  expect_equal(
    predict(probit, field),
    colMeans(pnorm(link)),
    tolerance = 1e-6,
    ignore_attr = "names"
  )
  expect_identical(
    predict(probit, field, type = "class"),
    factor(ifelse(predict(probit, field) > 0.5, "low", "high"))
  )
})

test_that("a prediction interval holds `level` of the predictive distribution", {
  f <- predict(regression, field[1, ], draws = TRUE)
  for (weight in c(1, 4)) {
    ends <- predict(regression, field[1, ], interval = "prediction", level = 0.9, weights = weight)
    below <- function(end) mean(pnorm(end, f, regression$sigma / sqrt(weight)))
    expect_equal(c(below(ends[, "lwr"]), below(ends[, "upr"])), c(0.05, 0.95), tolerance = 1e-4)
  }
  weighted <- quick_bart(y ~ ., field, weights = z)
  expect_identical(
    predict(weighted, field, interval = "prediction"),
    predict(weighted, field, interval = "prediction", weights = field$z)
  )
})

test_that("prediction uses no random numbers, and threads change nothing", {
  set.seed(1)
  before <- .Random.seed
  new <- field[rep(1:60, 100), ]
  expect_identical(
    predict(regression, new, interval = "prediction", nthread = 1),
    predict(regression, new, interval = "prediction", nthread = 2)
  )
  expect_identical(.Random.seed, before)
})

test_that("rows in different chunks get the same predictions", {
  skip_on_cran()
  set.seed(1)
  data <- data.frame(site = gl(1000, 1), x = runif(1000))
  fit <- suppressMessages(quick_bart(data, data$x, factors = "dummies", offset = 0))
  rows <- rep(1:1000, 9)
  expect_gt(length(rows) * 1001, chunk_values)
  intervals <- function(rows) {
    predict(fit, data[rows, ], interval = "prediction", offset = rows, weights = rows)
  }
  expect_equal(intervals(rows), intervals(1:1000)[rows, ], ignore_attr = "dimnames")
})

test_that("intervals for a million rows never hold all the draws", {
  skip_if_not(file.exists("/proc/self/status"))
  peak_megabytes <- in_new_session(function() {
    fit <- rustbart::bart(1:20, (1:20)^2, ntree = 2, ndpost = 250, verbose = FALSE)
    intervals <- predict(fit, runif(1e6, 1, 20), interval = "credible", verbose = FALSE)
    stopifnot(nrow(intervals) == 1e6)
    as.numeric(gsub("\\D", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE))) / 1000
  })
  # The draws would take 2,000.
  expect_lt(peak_megabytes, 500)
})

test_that("predict.bart() is predict()", {
  expect_identical(predict.bart(probit, field, type = "link"), predict(probit, field, "link"))
})

test_that("requests that make no sense are refused", {
  expect_snapshot({
    refusal(predict(regression, field, type = "class"))
    refusal(predict(probit, field, type = "prob"))
    refusal(predict(probit, field, interval = "prediction"))
    refusal(predict(regression, field, interval = "credible", draws = TRUE))
    refusal(predict(regression, field, interval = "credible", level = 95))
    refusal(predict(regression, field, weights = 1:2))
    refusal(predict(regression, new_data = field))
    refusal(predict.bart(lm(y ~ x, field)))
  })
})

test_that("a row of zero weight has a median, and infinite noise", {
  data <- transform(field_data(), w = rep(0:1, c(1, 59)))
  fit <- quick_bart(y ~ x, data, weights = w)
  expect_equal(unname(predict(fit, type = "quantile")[1, ]), c(-Inf, fitted(fit)[[1]], Inf))
  expect_identical(predict(fit, type = "sd")[[1]], Inf)
})

test_that("weights that were picked from a data frame are not asked for as a column", {
  data <- field_data()
  fit <- quick_bart(y ~ x, data, weights = data$z)
  error <- expect_error(predict(fit, data, interval = "prediction"), "Give `weights`")
  expect_no_match(conditionMessage(error), "add")
})
