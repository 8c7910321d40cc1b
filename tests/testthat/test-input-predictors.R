test_that("every container of the same numbers gives the same draws", {
  set.seed(1)
  x <- matrix(rbinom(120, 1, 0.5), 40, dimnames = list(NULL, c("a", "b", "c")))
  y <- x[, 1] + rnorm(40)
  plain <- quick_bart(x + 0, y)
  expect_container <- function(held) {
    expect_same_draws(quick_bart(held, y), plain)
    expect_identical(predict(plain, held), predict(plain, x + 0), ignore_attr = "names")
  }
  expect_container(x)
  expect_container(x == 1)
  expect_container(as.data.frame(x))
  expect_container(ts(x))
  expect_container(I(x))
  skip_if_not_installed("Matrix")
  expect_container(Matrix::Matrix(x, sparse = TRUE))
  skip_if_not_installed("tibble")
  expect_container(tibble::as_tibble(x))
  skip_if_not_installed("data.table")
  expect_container(data.table::as.data.table(x))
})

test_that("a plain vector is one column", {
  data <- field_data()
  fit <- quick_bart(data$x, data$y)
  expect_same_draws(fit, quick_bart(cbind(data$x), data$y))
  expect_same_draws(fit, quick_bart(data["x"], data$y))
  expect_equal(predict(fit, data$x[1:3]), fit$yhat.train.mean[1:3], tolerance = 1e-6)
  expect_same_draws(quick_bart(data$soil, data$y), quick_bart(data["soil"], data$y))
})

test_that("times, ordered factors and labelled numbers are split in their order", {
  set.seed(1)
  rank <- sample(12, 50, replace = TRUE)
  y <- rank + rnorm(50)
  plain <- quick_bart(rank, y)
  start <- as.POSIXct("2020-01-01", tz = "UTC")
  columns <- list(
    ordered(month.name[rank], month.name),
    as.Date(start) + rank,
    start + rank,
    as.POSIXlt(start + rank),
    as.difftime(rank, units = "days"),
    structure(rank, labels = c(first = 1L), class = "labelled_code"),
    array(rank)
  )
  for (column in columns) {
    expect_same_draws(quick_bart(new_frame(list(when = column), 50), y), plain)
  }
})

test_that("text, logical and matrix columns are used", {
  data <- field_data()
  expect_same_draws(
    quick_bart(y ~ ., transform(data, soil = as.character(soil))),
    quick_bart(y ~ ., data)
  )
  expect_same_draws(
    quick_bart(data.frame(loam = data$soil == "loam"), data$y),
    quick_bart(as.numeric(data$soil == "loam"), data$y)
  )
  nested <- data["soil"]
  nested$m <- as.matrix(data[c("x", "z")])
  fit <- quick_bart(nested, data$y)
  expect_same_draws(fit, quick_bart(y ~ ., data))
  expect_identical(colnames(fit$varcount)[1:2], c("m.x", "m.z"))
})

test_that("blank names are no names and no duplicates", {
  data <- field_data()
  x <- cbind(matrix(c(data$x, data$z), 60), x1 = rev(data$z))
  fit <- quick_bart(x, data$y)
  expect_identical(colnames(fit$varcount), c("x1.1", "x2", "x1"))
  expect_identical(predict(fit, unname(x)), predict(fit, x))
})

test_that("awkward names work and appear as typed", {
  names <- c("soil depth", "pH\u00e9", "a`b", "%s%n", "{x}", "a\\b", "...1")
  set.seed(1)
  data <- stats::setNames(as.data.frame(matrix(runif(210), 30)), names)
  y <- rnorm(30)
  for (fit in list(quick_bart(data, y), quick_bart(y ~ ., data))) {
    expect_identical(colnames(fit$varcount), names)
    expect_identical(predict(fit, rev(data)), predict(fit, data))
    for (name in names) {
      expect_refused(predict(fit, data[names != name]), name)
    }
  }
  expect_identical(all.vars(formula(fit))[-1], names)
  fit <- quick_bart(c("{a}", "%s", "{a}"), 1:3)
  expect_refused(predict(fit, "{stop()}%d"), "{stop()}%d")
})

test_that("columns that do not vary are kept and never split", {
  data <- transform(field_data(), one = 1, none = NA, level = factor("a"), text = NA_character_)
  fit <- quick_bart(y ~ ., data)
  expect_true(all(fit$varcount[, c("one", "none", "level.a", "text")] == 0))
  expect_equal(predict(fit, transform(data, one = 7)), fitted(fit), tolerance = 1e-6)
  expect_equal(sd(fitted(quick_bart(y ~ one, data))), 0)
})

test_that("rows with missing values stay, and missingness is split on", {
  data <- field_data(200)
  absent <- seq(1, 200, by = 4)
  data$y[absent] <- data$y[absent] + 20
  data$z[absent] <- c(NA, NaN)
  data[1, c("x", "soil")] <- NA
  fit <- quick_bart(y ~ ., data, nskip = 100)
  expect_identical(nobs(fit), 200L)
  expect_true(all(is.finite(fit$yhat.train)))
  new <- data.frame(x = 0.5, z = c(NA, NaN, 1, 2), soil = "clay")
  expect_lt(max(abs(predict(fit, new) - c(22, 22, 2, 2))), 1.5)
})

test_that("infinities are the largest and smallest values", {
  x <- c(-Inf, 1:20, Inf)
  fit <- quick_bart(x, c(0, 1:20, 21))
  expect_true(all(is.finite(fit$yhat.train)))
  expect_lt(max(abs(predict(fit, c(-Inf, Inf)) - c(0, 21))), 3)
  finite <- quick_bart(1:20, 1:20)
  expect_identical(predict(finite, c(-Inf, Inf)), predict(finite, c(1, 20)))
})

test_that("an outlier or a long tail costs little accuracy", {
  set.seed(1)
  x <- runif(400)
  f <- sin(8 * x)
  y <- f + rnorm(400, sd = 0.2)
  # With few draws, the ratio of two errors varies by a tenth from seed to seed.
  error <- function(column) error_of(fitted(quick_bart(column, y, ndpost = 8000, nskip = 1000)), f)
  clean <- error(x)
  expect_lt(error(replace(x, which.max(x), 1e9)), 1.25 * clean)
  expect_lt(error(qlnorm(x, sdlog = 3)), 1.25 * clean)
})

test_that("a factor of 500 levels is one column, and does not drown the others", {
  set.seed(1)
  data <- friedman(2000, p = 5)
  x <- data.frame(data$x, site = factor(sample(500, 2000, replace = TRUE), 1:500))
  fit <- function(x) quick_bart(x, data$y, ntree = 50, ndpost = 200, nskip = 300)
  wide <- fit(x)
  expect_identical(colnames(wide$varcount), names(x))
  expect_lt(error_of(fitted(wide), data$f), 1.25 * error_of(fitted(fit(data$x)), data$f))
})

test_that("`factors` forces dummies or subsets", {
  data <- field_data()
  expect_identical(ncol(quick_bart(y ~ soil, data, factors = "subsets")$varcount), 1L)
  expect_identical(ncol(quick_bart(gl(12, 5), data$y, factors = "dummies")$varcount), 12L)
})

test_that("wide, collinear and tiny data fit", {
  set.seed(1)
  x <- matrix(runif(200), 10)
  y <- rnorm(10)
  for (columns in list(1:9, 1:20, c(1, 1, 1))) {
    fit <- quick_bart(x[, columns], y)
    expect_true(all(is.finite(c(fit$yhat.train, fit$sigma, fit$sigest))))
  }
  expect_true(all(is.finite(quick_bart(1:2, c(3, 5))$yhat.train)))
})

test_that("every number of rows around a block size fits and predicts", {
  set.seed(1)
  for (n in c(2:9, outer(-1:1, 2^(4:13), `+`))) {
    data <- friedman(n, p = 5)
    fit <- quick_bart(data$x, data$y, ntree = 5, ndpost = 4, nskip = 5, nchain = 1)
    expect_equal(predict(fit, data$x, draws = TRUE), fit$yhat.train, tolerance = 1e-6)
  }
})

test_that("text that is not categories gets a message", {
  y <- field_data()$y
  fit <- function(column) remarks(quick_bart(data.frame(column), y))
  expect_silent(fit(factor(rep(1:12, 5))))
  expect_silent(fit(rep(month.name, 5)))
  expect_snapshot({
    fit(paste0(1:60, ",5"))
    fit(paste0(rep(1:12, 5), "%"))
    fit(c("", "?", rep(1:29, 2)))
    fit(paste0("id", 1:60))
    fit(rep(c("clay", "clay ", "loam"), 20))
    fit(format(as.Date("2020-01-01") + rep(1:12, 5)))
  })
})

test_that("predictors that cannot be used are refused by name", {
  data <- field_data()
  expect_snapshot({
    refusal(bart(y ~ ., transform(data, notes = I(as.list(x)))))
    refusal(bart(data.frame(wave = complex(real = data$x)), data$y))
    refusal(bart(cbind(a = data$x, a = data$z), data$y))
    refusal(bart(y ~ ., cbind(data, x = 1)))
    refusal(bart(y ~ ., cbind(data, y = 1)))
    refusal(bart(list(data$x), data$y))
    refusal(bart(data[0], data$y))
    refusal(bart(1, 1))
    refusal(bart(factor(1:2, 1:100001), 1:2 / 2))
  })
})
