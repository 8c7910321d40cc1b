linear_fit <- function(..., linear = TRUE) {
  set.seed(1)
  bart(..., linear = linear, ndpost = 200, nchain = 2, nthread = 1, verbose = FALSE)
}

test_that("slopes are in the user's units", {
  set.seed(1)
  rows <- data.frame(
    grams = runif(300, 0, 1000),
    day = as.Date("2020-01-01") + sample(300),
    soil = factor(rep_len(1:3, 300)),
    same = 7
  )
  rows$y <- 0.02 * rows$grams - 0.1 * as.numeric(rows$day) + (rows$soil == 2) + rnorm(300, sd = 0.1)
  # So large a k leaves the trees no share of the trend.
  fit <- linear_fit(y ~ ., rows, k = 100)
  expect_equal(coef(fit) / c(0.02, -0.1, 1), c(grams = 1, day = 1, same = NA), tolerance = 0.03)
  expect_equal(colMeans(coef(fit, draws = TRUE, complete = FALSE)), coef(fit)[1:2])
  expect_refused(coef(linear_fit(mpg ~ wt, mtcars, linear = FALSE)), "no coefficients")
})

test_that("names choose the columns, and bad ones are refused", {
  fit <- function(linear, ...) {
    linear_fit(mpg ~ log(hp) + wt + factor(cyl), mtcars, linear = linear, ntree = 5, ...)
  }
  expect_named(coef(fit("hp")), "log(hp)")
  expect_named(coef(fit(TRUE, monotone = c(wt = -1))), "log(hp)")
  expect_refused(fit("weight"), "`linear` names `weight`")
  expect_refused(fit("cyl"), "takes numeric predictors")
  expect_refused(fit("wt", monotone = c(wt = -1)), "both `linear` and `monotone`")
  expect_refused(fit(NA), "`linear` must be")
})

test_that("a signal in the differences of many collinear columns is found", {
  set.seed(2)
  parts <- matrix(rnorm(160 * 3), 160)
  x <- 30 * parts[, 1] + parts[, 2:3] %*% matrix(rnorm(2 * 150), 2) + rnorm(160 * 150, sd = 0.01)
  f <- parts[, 2] - parts[, 3]
  fit <- linear_fit(x[1:80, ], f[1:80] + rnorm(80, sd = 0.1), x[81:160, ], k = NA)
  expect_lt(sqrt(mean((fit$yhat.test.mean - f[81:160])^2)), 0.2)
})

test_that("copies of a column share its slope", {
  set.seed(3)
  x <- runif(200)
  fit <- linear_fit(cbind(a = x, b = x), 10 * x + rnorm(200, sd = 0.1), k = 100)
  expect_equal(sum(coef(fit)), 10, tolerance = 0.05)
  expect_gt(sd(coef(fit, draws = TRUE)[, "a"]), 1)
})

test_that("a wild new value predicts as the end of the training range does", {
  for (smooth in c(FALSE, TRUE)) {
    fit <- linear_fit(mpg ~ wt + hp, mtcars, smooth = smooth)
    new <- data.frame(wt = c(max(mtcars$wt), 1e9, Inf), hp = 100)
    draws <- unname(suppressMessages(predict(fit, new, draws = TRUE)))
    expect_identical(draws[, 2:3], draws[, c(1, 1)])
  }
})

test_that("a term with no column that varies is harmless", {
  fit <- linear_fit(data.frame(same = 1, cyl = factor(mtcars$cyl)), mtcars$mpg, ntree = 5)
  expect_equal(coef(fit), c(same = NA_real_))
  expect_refused(
    coef(linear_fit(mpg ~ factor(cyl), mtcars, smooth = TRUE, ntree = 5)),
    "no coefficients"
  )
})

test_that("each class of a multinomial fit has its slopes", {
  fit <- linear_fit(Species ~ Petal.Length + Sepal.Width, iris, smooth = TRUE, ntree = 5)
  expect_equal(dimnames(coef(fit)), list(c("Petal.Length", "Sepal.Width"), levels(iris$Species)))
  expect_lt(coef(fit)["Petal.Length", "setosa"], coef(fit)["Petal.Length", "virginica"])
})
