skip_if_not_installed("nlme")

schools <- school_rows()[120:1, ]
fit <- fit_groups(y ~ x + time + private + (time | school) + (1 | rater), schools, ndpost = 400)

test_that("the effects have lme4's shape, and are close to those of lme()", {
  effects <- nlme::ranef(fit)
  expect_setequal(names(effects), c("school", "rater"))
  expect_equal(dimnames(effects$school), list(LETTERS[1:12], c("(Intercept)", "time")))
  linear <- nlme::ranef(nlme::lme(y ~ x + time + private, schools, ~ time | school))
  expect_gt(min(diag(cor(effects$school, linear))), 0.95)
})

test_that("the table summarises the draws", {
  table <- as.data.frame(nlme::ranef(fit, level = 0.8))
  slopes <- table[table$grouping == "school" & table$effect == "time", ]
  draws <- nlme::ranef(fit, draws = TRUE)$school[, slopes$group, "time"] |> unname()
  expect_equal(slopes$estimate, colMeans(draws))
  expect_equal(slopes$sd, apply(draws, 2, sd))
  expect_equal(rbind(slopes$lwr, slopes$upr), unname(apply(draws, 2, quantile, c(0.1, 0.9))))
})

test_that("slopes keep their digits in any units", {
  slopes <- function(unit) {
    rows <- transform(schools, time = time * unit)
    unit * nlme::ranef(fit_groups(y ~ x + (time | school), rows))$school$time
  }
  expect_equal(slopes(2^40), slopes(1), tolerance = 1e-5)
})

test_that("the effects print and plot, however many groups there are", {
  local_null_device()
  expect_output(print(nlme::ranef(fit)), "Slope of time by school, with 95% interval")
  expect_silent(plot(nlme::ranef(fit)))
  expect_equal(par("mfrow"), c(1, 1))
  expect_silent(plot(nlme::ranef(fit_groups(y ~ x + (1 | school:time), schools)), main = "Many"))
})

test_that("a fit without groups is refused", {
  expect_refused(nlme::ranef(fit_groups(y ~ x, schools)), "no group terms")
})
