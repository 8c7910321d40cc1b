test_that("quantile residuals are close to standard normal when the family is right", {
  set.seed(1)
  n <- 1500
  data <- data.frame(x = runif(n), w = rexp(n) + 0.1, tries = sample(5, n, TRUE))
  f <- 2 * (data$x > 0.5) - 1
  data$y <- f + rnorm(n) / sqrt(data$w)
  data$count <- rpois(n, exp(f))
  data$hits <- rbinom(n, data$tries, plogis(f))
  data$grade <- ordered(findInterval(f + rnorm(n), -1:1))
  data$time <- exp(f + rnorm(n))
  data$seen <- survival::Surv(pmin(data$time, 3), data$time < 3)
  fits <- list(
    quick_bart(y ~ x, data, weights = w),
    quick_bart(count ~ x, data, family = "poisson"),
    quick_bart(cbind(hits, tries - hits) ~ x, data, family = "logit"),
    quick_bart(hits / tries ~ x, data, weights = tries, family = "logit"),
    quick_bart(y > 0 ~ x, data),
    quick_bart(grade ~ x, data),
    quick_bart(seen ~ x, data, family = "aft")
  )
  for (fit in fits) {
    expect_gt(ks.test(quantile_residuals(fit, 1:n), "pnorm")$p.value, 0.001)
  }
  overdispersed <- quick_bart(rnbinom(n, 0.5, mu = 5) ~ x, data, family = "poisson")
  expect_gt(sd(quantile_residuals(overdispersed, 1:n)), 1.5)
})

test_that("panels go by name or number, and leave the layout and the random stream alone", {
  local_null_device()
  rows <- mixed_rows()
  fit <- quick_bart(y ~ a + b, rows)
  plot(fit, which = 3, xaxs = "i", yaxs = "i")
  expect_equal(par("usr"), c(range(fitted(fit)), range(residuals(fit))))
  classes <- quick_bart(wet ~ a + b, rows)
  seed <- .Random.seed
  expect_silent(plot(classes, which = 1:4))
  expect_identical(.Random.seed, seed)
  expect_identical(par("mfrow"), c(1L, 1L))
  expect_refused(plot(fit, which = 5), "from 1 to 4")
  expect_refused(plot(fit, which = "leverage"), "residuals")
  expect_refused(plot(fit, which = NULL), "must name")
})

test_that("thinning keeps the extremes", {
  values <- replace(numeric(20000), c(77, 12345), c(-9, 9))
  expect_true(all(c(77, 12345) %in% thin_residuals(values)))
  expect_lte(length(thin_residuals(values)), 5200)
})
