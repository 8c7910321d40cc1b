set.seed(2)
rows <- data.frame(x = runif(600), z = runif(600), soil = gl(3, 1, 600))
rows$sd <- 0.2 * 10^rows$x
rows$y <- 3 * rows$z + rnorm(600, sd = rows$sd)

test_that("the noise, its partial dependence and prediction intervals follow the truth", {
  fit <- short_fit(y ~ x + z + soil, rows, variance = TRUE, ndpost = 300)
  sds <- predict(fit, type = "sd", draws = TRUE)
  expect_lt(mean(abs(log(colMeans(sds) / rows$sd))), 0.15)
  expect_equal(fit$sigma, exp(rowMeans(log(sds))))
  found <- pdbart(fit, xind = "x", levs = list(c(0.1, 0.9)), type = "sd", pl = FALSE)
  expect_equal(colMeans(found$fd[[1]]), 0.2 * 10^c(0.1, 0.9), tolerance = 0.2)
  ends <- predict(fit, interval = "prediction", level = 0.9)
  chance <- pnorm(ends[, "upr"], 3 * rows$z, rows$sd) - pnorm(ends[, "lwr"], 3 * rows$z, rows$sd)
  covered <- tapply(chance, rows$x > 0.5, mean)
  expect_true(all(abs(covered - 0.9) < 0.05))
})

test_that("named variables alone move the noise, and varcount is the mean's", {
  fit <- short_fit(y ~ sqrt(x) + z + soil, rows, variance = c("x", "soil"))
  noise <- function(...) predict(fit, transform(rows, ...), type = "sd")
  expect_equal(noise(z = 0), noise(z = 1))
  expect_gt(mean(noise(x = 1) / noise(x = 0)), 4)
  expect_equal(sum(fit$varcount[1, ]), sum(!is.na(bart_trees(fit, 1)$left)))
})

test_that("tied responses do not drive the variance to zero", {
  fit <- short_fit(y ~ x + z, transform(rows, y = y * (x > 0.5)), variance = TRUE, nskip = 1000)
  expect_gt(min(predict(fit, type = "sd")), 0.005 * fit$sigest)
  expect_lt(max(abs(fitted(fit)[rows$x < 0.45])), 0.05)
})

test_that("bad values of the option are refused", {
  expect_refused(short_fit(y ~ x, rows, variance = "z"), "`z`, which is not among")
  expect_refused(short_fit(y ~ x, rows, variance = ~x), "TRUE, FALSE or names")
  expect_refused(short_fit(y ~ x, rows, variance = character()), "TRUE, FALSE or names")
  expect_refused(short_fit(y > 1 ~ x, rows, variance = TRUE), "probit")
})
