binomial_data <- function(n = 120, trials = 12, level = 0) {
  set.seed(2)
  x <- runif(n)
  p <- plogis(level + 3 * (x - 0.5))
  data.frame(x, p, trials, hits = rbinom(n, trials, p))
}

test_that("successes and failures give the logit model, with a message", {
  d <- binomial_data()
  expect_message(fit <- quick_bart(cbind(hits, trials - hits) ~ x, d), "logit model")
  expect_equal(fit$family, "logit")
  expect_lt(error_of(fitted(fit), d$p), 0.04)
  expect_equal(unname(residuals(fit)), d$hits / 12 - unname(fitted(fit)))
  expect_output(print(fit), paste(sum(d$hits), "in 1,440 trials"))
  for (family in list("binomial", binomial, binomial())) {
    expect_same_draws(
      expect_silent(quick_bart(cbind(hits, 12 - hits) ~ x, d, family = family)),
      fit
    )
  }
  expect_same_draws(quick_bart(I(hits / 12) ~ x, d, weights = trials, family = "logit"), fit)
})

test_that("a weight is that row so many times", {
  d <- binomial_data(20)
  long <- data.frame(x = d$x, y = rep(1:0, each = 20), count = c(d$hits, 12 - d$hits))
  for (family in c("probit", "logit")) {
    means <- function(...) predict(quick_bart(..., family = family, k = 2, ndpost = 2000), d)
    repeated <- means(y ~ x, long[rep(1:40, long$count), ])
    expect_lt(max(abs(means(y ~ x, long, weights = count) - repeated)), 0.02)
    expect_lt(max(abs(means(cbind(hits, 12 - hits) ~ x, d) - repeated)), 0.02)
  }
})

test_that("whole weights stay probit, and fractions give logit", {
  d <- transform(binomial_data(), y = hits > 6)
  expect_same_draws(quick_bart(y ~ x, d, weights = 0 * x + 1), quick_bart(y ~ x, d))
  expect_equal(expect_silent(quick_bart(y ~ x, d, weights = hits))$family, "probit")
  expect_message(fit <- quick_bart(y ~ x, d, weights = x), "only whole")
  expect_equal(fit$family, "logit")
  expect_refused(quick_bart(y ~ x, d, weights = x, family = "probit"), "but row 1 is 0.18")
})

test_that("counts that cannot be are refused by row", {
  d <- binomial_data()
  fit <- function(hits) quick_bart(cbind(hits, 12 - hits) ~ x, d["x"], family = "logit")
  expect_refused(fit(replace(d$hits, 3, 13)), "row 3 is -1")
  expect_refused(fit(replace(d$hits, 3, 13)), "more successes than trials")
  expect_refused(fit(replace(d$hits, 4, -2)), "successes in `cbind(hits, 12 - hits)`")
  expect_refused(fit(replace(d$hits, 5, 2.5)), "row 5 is 2.5")
  expect_refused(quick_bart(cbind(0 * hits, 0) ~ x, d, family = "logit"), "no trials")
  expect_refused(quick_bart(I(hits / 6) ~ x, d, weights = trials, family = "logit"), "from 0 to 1")
})

test_that("millions of trials, none, and perfect separation all fit", {
  d <- binomial_data(60, c(0, 5e6, 1e9))
  for (family in c("probit", "logit")) {
    fit <- quick_bart(cbind(hits, trials - hits) ~ x, d, family = family, ntree = 100, nskip = 200)
    expect_lt(error_of(fitted(fit)[d$trials > 0], d$p[d$trials > 0]), 0.002)
    expect_equal(unname(residuals(fit)[d$trials == 0]), rep(0, 20))
    apart <- quick_bart(I(p > 0.5) ~ x, d, weights = rep(50, 60), family = family, nskip = 500)
    expect_equal(unname(fitted(apart) > 0.5), d$x > 0.5)
  }
})

test_that("the prior of a logit model follows the offset", {
  d <- binomial_data()
  fit <- function(by) quick_bart(cbind(hits, 12 - hits) ~ x, d, offset = x + by, family = "logit")
  expect_equal(fitted(fit(9)), fitted(fit(0)), tolerance = 0.03)
})

test_that("densities and new responses are binomial", {
  skip_if_not_installed("rstantools")
  d <- binomial_data(40, c(0, 1, 7, 400))
  fit <- quick_bart(cbind(hits, trials - hits) ~ x, d, family = "logit")
  chances <- t(predict(fit, draws = TRUE))
  expected <- t(dbinom(d$hits, d$trials, chances, log = TRUE))
  expect_equal(rstantools::log_lik(fit), expected, ignore_attr = TRUE)
  expect_equal(rstantools::log_lik(fit, d[5:8, ]), expected[, 5:8], ignore_attr = TRUE)
  expect_equal(sum(simulate(fit, 40)) / 40, sum(d$trials * fitted(fit)), tolerance = 0.02)
  expect_equal(range(rstantools::posterior_predict(fit, d[1, ])), c(0, 0))
  expect_refused(rstantools::posterior_predict(fit, d["x"]), "trials")
  expect_equal(
    unname(residuals(fit, "pearson")),
    with(
      list(p = unname(fitted(fit))),
      (d$hits - d$trials * p) / sqrt(pmax(d$trials, 1) * p * (1 - p))
    )
  )
})

test_that("rare events among many trials mix well, on either side", {
  d <- binomial_data(200, 1e5, level = -9)
  for (flip in c(FALSE, TRUE)) {
    y <- cbind(d$hits, d$trials - d$hits)[, if (flip) 2:1 else 1:2]
    fit <- quick_bart(d["x"], y, family = "logit", nskip = 100, ndpost = 400)
    expect_lt(error_of(predict(fit, type = "link"), qlogis(d$p, lower.tail = !flip)), 0.12)
    expect_gt(median(apply(fit$yhat.train[, 1:20], 2, posterior::ess_basic)), 100)
  }
})
