skip_on_cran()
skip_if_not_installed("mice")

test_that("imputations have the curve, the noise and the chances of the truth", {
  set.seed(1)
  x <- runif(1000)
  data <- data.frame(x, y = 4 * sin(6 * x) + rnorm(1000))
  data$wet <- factor(ifelse(runif(1000) < x, "yes", "no"), c("yes", "no"))
  data$flag <- 5 + 2 * (runif(1000) < x)
  holes <- 1:400
  data[holes, -1] <- NA
  imputed <- mice::mice(data, 1, "rustbart", maxit = 2, printFlag = FALSE, ntree = 30, donors = 3)
  filled <- mice::complete(imputed)[holes, ]
  expect_equal(error_of(filled$y, 4 * sin(6 * filled$x)), 1, tolerance = 0.15)
  expect_setequal(filled$flag, c(5, 7))
  # A draw with chance x is off by a mean square of 1/6, and the likelier class by 1/12.
  expect_equal(mean(((filled$wet == "yes") - filled$x)^2) * 6, 1, tolerance = 0.2)
  expect_equal(mean(((filled$flag == 7) - filled$x)^2) * 6, 1, tolerance = 0.2)
})

test_that("imputations differ by the uncertainty of the fit, also without predictors", {
  set.seed(1)
  y <- c(rnorm(20), rep(NA, 2000))
  impute <- function() mice.impute.rustbart(y, !is.na(y), matrix(0, 2020, 0), ntree = 5)
  expect_equal(sd(replicate(60, mean(impute()))) / sd(y[1:20]) * sqrt(20), 1, tolerance = 0.25)
  expect_identical(mice.impute.rustbart(c(2, 2, NA), c(TRUE, TRUE, FALSE), cbind(1:3)), 2)
})
