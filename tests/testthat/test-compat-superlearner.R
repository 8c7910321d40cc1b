skip_on_cran()
skip_if_not_installed("SuperLearner")

short_learner <- function(...) SL.rustbart(..., ntree = 20, ndpost = 40, nskip = 20, nthread = 1)

test_that("the ensemble prefers BART to the mean, and predicts new rows with it", {
  data <- field_data()
  data$soil <- replace(as.character(data$soil), 1, "peat")
  x <- data[c("x", "soil")]
  env <- list2env(list(short_learner = short_learner), parent = asNamespace("SuperLearner"))
  for (family in list(gaussian(), binomial())) {
    y <- if (family$family == "gaussian") data$y else as.numeric(data$y > 3)
    set.seed(1)
    ensemble <- suppressPackageStartupMessages(SuperLearner::SuperLearner(
      y,
      x,
      family = family,
      SL.library = c("short_learner", "SL.mean"),
      cvControl = list(V = 3),
      env = env
    ))
    expect_lt(ensemble$cvRisk[[1]], ensemble$cvRisk[[2]] / 2)
    expect_equal(
      unname(predict(ensemble, x[5:9, ])$library.predict[, 1]),
      unname(fitted(ensemble$fitLibrary[[1]]$object)[5:9]),
      tolerance = 1e-6
    )
  }
})

test_that("observation weights are precisions, or counts of binary rows", {
  data <- field_data()
  x <- data[c("x", "soil")]
  times <- rep_len(1:3, 60)
  learn <- function(...) withr::with_seed(1, short_learner(X = x, newX = x, ...)$pred)
  expect_equal(
    learn(Y = data$y, obsWeights = times / 7),
    unname(predict(quick_bart(x, data$y, weights = times / 7), x))
  )
  wet <- as.numeric(data$y > 3)
  expect_equal(
    learn(Y = wet, family = binomial(), obsWeights = times),
    unname(predict(quick_bart(x, wet, weights = times), x))
  )
  expect_equal(learn(Y = wet), unname(predict(quick_bart(x, wet, family = "gaussian"), x)))
  expect_refused(learn(Y = data$x, family = binomial()), "must be 0 or 1")
  expect_refused(learn(Y = times, family = Gamma()), "`family` must be")
})
