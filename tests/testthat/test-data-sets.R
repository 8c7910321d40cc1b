# nolint start: object_usage_linter.
# Fits three rows in four, and compares the error on the rest with that of guessing the mean.
expect_learns <- function(formula, data, ratio) {
  held <- seq_len(nrow(data)) %% 4 == 0
  fit <- suppressMessages(quick_bart(formula, data[!held, ], ntree = 50, ndpost = 100, nskip = 100))
  predicted <- predict(fit, data[held, ], new.levels = "missing")
  testthat::expect_true(length(predicted) == sum(held) && all(is.finite(predicted)))
  y <- eval(formula[[2]], data[held, ])
  y <- if (fit$family == "probit") y == fit$classes[[2]] else y
  known <- !is.na(y)
  testthat::expect_lt(
    error_of(predicted[known], y[known]),
    ratio * error_of(mean(fit$y), y[known])
  )
}
# nolint end

# As it comes, and as read.csv() returns it.
expect_learns_from_csv <- function(formula, data, ratio) {
  expect_learns(formula, data, ratio)
  file <- tempfile(fileext = ".csv")
  on.exit(unlink(file))
  utils::write.csv(data, file, row.names = FALSE, na = "")
  for (factors in c(FALSE, TRUE)) {
    expect_learns(formula, utils::read.csv(file, stringsAsFactors = factors), ratio)
  }
}

test_that("airquality fits as it comes", {
  expect_learns_from_csv(Ozone ~ ., airquality, 0.8)
})

test_that("two species of iris fit as they come", {
  expect_learns_from_csv(Species ~ ., iris[51:150, ], 0.6)
})

test_that("HouseVotes84 fits as it comes", {
  skip_if_not_installed("mlbench")
  utils::data("HouseVotes84", package = "mlbench", envir = environment())
  expect_learns_from_csv(Class ~ ., HouseVotes84, 0.5)
})

test_that("Cars93 fits as it comes", {
  skip_if_not_installed("MASS")
  expect_learns_from_csv(MPG.city ~ ., MASS::Cars93, 0.6)
})

test_that("pbc fits as it comes", {
  skip_if_not_installed("survival")
  expect_learns_from_csv(status == 2 ~ ., survival::pbc, 0.9)
  expect_learns_from_csv(log(bili) ~ . - id, survival::pbc, 0.8)
})

test_that("text in another encoding than the session's fits and predicts", {
  skip_on_os("windows")
  towns <- rep(paste0("caf\xe9", letters[1:12]), 5)
  fit <- quick_bart(towns, rep(1:12, 5))
  expect_equal(predict(fit, towns), fitted(fit), tolerance = 1e-6)
})
