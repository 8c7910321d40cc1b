rows <- mixed_rows()
fit <- quick_bart(y ~ . - time + offset(log(time)), rows)

test_that("curves equal the average prediction on expanded data, for every kind of variable", {
  dependence <- pdbart(fit, levquants = c(0.1, 0.5, 0.9), pl = FALSE)
  expect_identical(dependence$xlbs, setdiff(names(rows), c("time", "y")))
  expect_identical(as.character(dependence$levs[[2]]), c("clay", "loam", "sand"))
  expect_s3_class(dependence$levs[[8]], "Date")
  expect_exact(dependence, fit, rows)
})

test_that("variables can be held at missing and infinite values", {
  levs <- list(a = c(NA, Inf, 2), gap = c(NA, 0), soil = c(NA, "sand"), site = NA, grade = NA)
  expect_exact(pdbart(fit, xind = names(levs), levs = levs, pl = FALSE), fit, rows)
})

test_that("terms of a formula follow the variables that they read", {
  fit <- quick_bart(y ~ poly(a, 2) + log(b) + I(b * time) + factor(wet) + offset(a * time), rows)
  dependence <- pdbart(fit, levquants = c(0.2, 0.8), pl = FALSE)
  expect_identical(dependence$xlbs, c("a", "b", "time", "wet"))
  expect_exact(dependence, fit, rows)
  surface <- pd2bart(fit, xind = c("b", "time"), levquants = c(0.2, 0.8), pl = FALSE)
  expect_equal(surface$fd, brute_force(fit, rows, setNames(surface$levs, surface$xlbs)))
})

test_that("a number made a factor in the formula is held at its levels", {
  rows$month <- rep(1:12, 10)
  fit <- quick_bart(y ~ factor(month) + a, rows)
  expect_exact(pdbart(fit, xind = "month", levquants = c(0.25, 0.5), pl = FALSE), fit, rows)
  expect_error(pdbart(fit, xind = "month", levs = list(1.5)), "has no level")
})

test_that("the columns of a matrix in a formula are variables", {
  x <- cbind(u = rows$a, v = rows$b)
  fit <- quick_bart(y ~ x, list(x = x, y = rows$y))
  dependence <- pdbart(fit, levs = list(2, 0.5), pl = FALSE)
  expect_identical(dependence$xlbs, c("x.u", "x.v"))
  x[, "v"] <- 0.5
  expect_equal(c(dependence$fd[[2]]), rowMeans(predict(fit, list(x = x), draws = TRUE)))
})

test_that("rows of zero weight are left out, and an offset argument is kept", {
  weights <- rep(c(0, 1, 3), 40)
  fit <- quick_bart(rows[1:4], rows$y, weights = weights, offset = rows$time)
  dependence <- pdbart(fit, xind = 1:2, levquants = 0.5, pl = FALSE)
  expect_identical(dependence$levs[[1]], median(rows$a[weights > 0]))
  expect_exact(dependence, fit, rows[weights > 0, 1:4], offset = rows$time[weights > 0])
})

test_that("surfaces are exact, with the first variable changing fastest", {
  for (pair in list(c("a", "b"), c("soil", "site"), c("gap", "grade"))) {
    surface <- pd2bart(fit, xind = pair, levquants = c(0.2, 0.7), pl = FALSE)
    expect_equal(surface$fd, brute_force(fit, rows, setNames(surface$levs, pair)))
  }
})

test_that("threads change nothing", {
  expect_identical(pdbart(fit, pl = FALSE, nthread = 1)$fd, pdbart(fit, pl = FALSE, nthread = 2)$fd)
})

test_that("data in place of a fit give BayesTree's components", {
  x <- cbind(rows$a, rows$b, rows$wet)
  set.seed(1)
  dependence <- pdbart(x, rows$y, c(3, 1), pl = FALSE, ntree = 20, ndpost = 40, nskip = 20)
  direct <- quick_bart(x, rows$y)
  expect_s3_class(dependence, "pdbart")
  expect_identical(dependence$xlbs, c("x3", "x1"))
  expect_identical(dependence$levs[[1]], c(0, 1))
  expect_identical(dependence$levs[[2]], unname(quantile(rows$a, c(0.05, 1:9 / 10, 0.95))))
  shared <- c("yhat.train", "first.sigma", "sigma", "yhat.train.mean", "sigest", "y")
  expect_identical(unclass(dependence)[shared], unclass(direct)[shared])
  expect_identical(dependence$fd, pdbart(direct, xind = c(3, 1), pl = FALSE)$fd)
  expect_output(print(dependence), "x1 at 11 values")
})

test_that("probit is on the link scale, and has no sigma", {
  rows$y <- rows$y > 8
  set.seed(1)
  surface <- pd2bart(
    y ~ a + b + gap,
    rows,
    levquants = 1:2 / 3,
    pl = FALSE,
    ndpost = 20,
    binaryOffset = 1
  )
  expect_false(any(grepl("^sig", names(surface))))
  at <- setNames(surface$levs, c("a", "b"))
  expect_equal(surface$fd, brute_force(surface$fit, rows, at, type = "link"))
  expect_identical(nobs(update(surface$fit, subset = 1:50)), 50L)
})

test_that("a formula's weights are read from its data", {
  dependence <- pdbart(y ~ a, data = rows, weights = time, pl = FALSE, ndpost = 8, ntree = 5)
  expect_identical(dependence$fit$weights, rows$time)
})

test_that("bad arguments are named", {
  expect_error(pdbart(lm(y ~ a, rows)), "`x.train` must be a fit")
  expect_error(pdbart(fit, xind = "soyl"), "Did you mean `soil`")
  expect_error(pdbart(fit, xind = 9), "`xind` must be a whole number from 1 to 8")
  expect_error(pdbart(fit, 1), "name the argument `xind`")
  expect_error(pdbart(fit, xind = 1:2, levs = list(1)), "1 element, but `xind` has 2")
  expect_error(pdbart(fit, xind = 1, levs = 1:3), "must be a list")
  expect_error(pdbart(fit, xind = "a", levs = list("x")), "`a` is a factor or text")
  expect_error(pdbart(fit, levquants = 2), "`levquants`")
  expect_error(pdbart(fit, ntree = 5), "cannot change a fit")
  expect_error(pdbart(fit, xinds = 5), "Did you mean `xind`")
  expect_error(pd2bart(fit, xind = 1), "two variables")
  expect_error(pd2bart(fit, xind = c(1, 1)), "two different")
  expect_error(pdbart(quick_bart(y ~ a, rows, keeptrees = FALSE)), "keeptrees = TRUE")
})

test_that("Friedman's parabola and slopes are recovered", {
  skip_on_cran()
  set.seed(1)
  data <- friedman(1000)
  dependence <- pdbart(data$x, data$y, xind = 3:5, pl = FALSE, verbose = FALSE)
  curves <- lapply(dependence$fd, colMeans)
  parabola <- lm(curves[[1]] ~ I((dependence$levs[[1]] - 0.5)^2))
  expect_equal(coef(parabola)[[2]], 20, tolerance = 0.1)
  expect_gt(summary(parabola)$r.squared, 0.97)
  expect_equal(coef(lm(curves[[2]] ~ dependence$levs[[2]]))[[2]], 10, tolerance = 0.1)
  expect_equal(coef(lm(curves[[3]] ~ dependence$levs[[3]]))[[2]], 5, tolerance = 0.1)
})
