skip_if_not_installed("rstantools")

test_that("draws at the training rows need neither yhat.train nor the trees", {
  fit <- awkward_fit()
  for (lean in list(fit, awkward_fit(keeptrainfits = FALSE), awkward_fit(keeptrees = FALSE))) {
    expect_equal(rstantools::posterior_epred(lean), fit$yhat.train, tolerance = 1e-6)
    expect_equal(rstantools::log_lik(lean), rstantools::log_lik(fit), tolerance = 1e-5)
  }
  expect_equal(rstantools::posterior_linpred(fit, ndraws = 2), fit$yhat.train[c(1, 40), ])
  expect_refused(rstantools::posterior_epred(fit, ndraws = 41), "from 1 to 40")
  expect_refused(rstantools::posterior_epred(fit, new_data = 1), "Did you mean `newdata`")
})

test_that("the normal likelihood has each row's weight and offset", {
  data <- awkward_data()
  fit <- awkward_fit()
  used <- data[-c(2, 7), ]
  found <- rstantools::log_lik(fit)
  expect_equal(found[, 6], dnorm(used$y[6], fit$yhat.train[, 6], fit$sigma / sqrt(used$w[6]), TRUE))
  expect_identical(which(is.na(colSums(found))), 4L)
  expect_equal(rstantools::log_lik(fit, used, weights = used$w), found, tolerance = 1e-5)
  moved <- transform(used, shift = shift + 5, y = y + 5)
  expect_equal(rstantools::log_lik(fit, moved, weights = used$w), found, tolerance = 1e-5)
})

test_that("probit gives probabilities, Bernoulli likelihoods and zeros and ones", {
  data <- awkward_data()[-c(2, 7), ]
  fit <- quick_bart(wet ~ x + soil + offset(shift), data, binaryOffset = 0.3)
  p <- pnorm(fit$yhat.train)
  expect_equal(rstantools::posterior_linpred(fit), fit$yhat.train)
  expect_equal(rstantools::posterior_epred(fit), p)
  expect_equal(rstantools::posterior_linpred(fit, TRUE, data), p, tolerance = 1e-6)
  expect_equal(c(rstantools::log_lik(fit)), dbinom(rep(fit$y, each = 40), 1, p, log = TRUE))
  data$wet <- factor(data$wet, c("yes", "no"))
  expect_equal(rstantools::log_lik(fit, data), rstantools::log_lik(fit), tolerance = 1e-5)
  expect_refused(rstantools::log_lik(fit, data[1, ], y = "damp"), "classes are")
  replicates <- rstantools::posterior_predict(fit)
  expect_setequal(replicates, 0:1)
  expect_lt(abs(mean(replicates[p > 0.5] - p[p > 0.5])), 0.05)
})

test_that("new responses have the noise that their weights imply", {
  fit <- awkward_fit(ndpost = 200)
  noise <- (rstantools::posterior_predict(fit) - fit$yhat.train) / fit$sigma
  expect_true(all(is.na(noise[, 4])))
  expect_equal(sd(t(noise[, -4]) * sqrt(fit$weights[-4])), 1, tolerance = 0.03)
  new <- awkward_data()
  noise <- rstantools::posterior_predict(fit, new, weights = 4) - predict(fit, new, draws = TRUE)
  expect_equal(sd(noise / fit$sigma), 0.5, tolerance = 0.05)
})

test_that("a new response is read only where the formula can repeat it", {
  fit <- quick_bart(log(mpg) ~ wt, mtcars)
  expect_equal(rstantools::log_lik(fit, mtcars), rstantools::log_lik(fit), tolerance = 1e-5)
  expect_refused(rstantools::log_lik(fit, mtcars["wt"]), "Give it as `y`")
  expect_refused(rstantools::log_lik(quick_bart(scale(mpg) ~ wt, mtcars), mtcars), "Give it as `y`")
  fit <- quick_bart(mtcars["wt"], mtcars$mpg)
  expect_equal(
    rstantools::log_lik(fit, mtcars, y = mtcars$mpg),
    rstantools::log_lik(fit),
    tolerance = 1e-5
  )
})

test_that("linear models have the same methods", {
  fit <- quick_linear(bayes_ridge, mpg ~ wt, mtcars, sigma = 3)
  f <- fit$intercept + fit$beta %*% t(mtcars$wt)
  expect_equal(rstantools::posterior_epred(fit), f)
  expect_equal(rstantools::posterior_linpred(fit, newdata = mtcars), f)
  expect_equal(rstantools::log_lik(fit)[, 1], dnorm(21, f[, 1], 3, log = TRUE))
  expect_equal(sd(rstantools::posterior_predict(fit) - f), 3, tolerance = 0.03)
})

test_that("rstanarm's `draws` and `seed` work, and the seed leaves the stream alone", {
  fit <- awkward_fit()
  before <- .Random.seed
  replicates <- rstantools::posterior_predict(fit, draws = 5, seed = 3)
  expect_identical(.Random.seed, before)
  set.seed(3)
  expect_identical(rstantools::posterior_predict(fit, ndraws = 5), replicates)
  expect_refused(rstantools::posterior_epred(fit, draws = 5, ndraws = 5), "only one")
})

test_that("intervals and R-squared agree with their definitions", {
  set.seed(1)
  fit <- bayes_ridge(mpg ~ wt, mtcars, ndpost = 4000, verbose = FALSE)
  expect_equal(
    unname(rstantools::predictive_interval(fit, 0.8, mtcars)),
    unname(predict(fit, mtcars, interval = "prediction", level = 0.8)[, -1]),
    tolerance = 0.01
  )
  expect_equal(
    unname(rstantools::posterior_interval(fit, 0.8)["wt", ]),
    c(confint(fit, "wt", 0.8))
  )
  expect_equal(
    rstantools::bayes_R2(fit),
    rstantools::bayes_R2(rstantools::posterior_epred(fit), mtcars$mpg)
  )
  expect_identical(unname(which(is.na(rstantools::predictive_interval(awkward_fit())[, 1]))), 4L)
})

test_that("log_lik() counts a row as often as its weight does", {
  skip_if_not_installed("survival")
  set.seed(1)
  d <- data.frame(x = runif(30), y = rpois(30, 2), time = rexp(30), w = c(0, 1, 3))
  models <- list(
    poisson = y ~ x,
    negbin = y ~ x,
    probit = y > 1 ~ x,
    logit = cbind(y, 9 - y) ~ x,
    multinomial = pmin(y, 2) ~ x,
    ordinal = pmin(y, 2) ~ x,
    ph = survival::Surv(time, y > 0) ~ x
  )
  for (family in names(models)) {
    fit <- quick_bart(models[[family]], d, weights = w, family = family)
    once <- rstantools::log_lik(fit, weights = 1)
    expect_true(all(once != 0))
    expect_equal(rstantools::log_lik(fit), once * rep(d$w, each = 40))
  }
  fit <- quick_bart(y ~ x, d, weights = w, family = "poisson")
  expected <- t(d$w * dpois(d$y, t(predict(fit, draws = TRUE)), log = TRUE))
  expect_equal(rstantools::log_lik(fit), expected, ignore_attr = TRUE)
  expect_equal(rstantools::log_lik(fit, d[2:3, ]), expected[, 2:3], ignore_attr = TRUE)
})

test_that("shares with their trials are simulated and scored as successes and failures are", {
  set.seed(1)
  d <- data.frame(x = runif(20), trials = sample(5:30, 20))
  d$k <- rbinom(20, d$trials, d$x)
  table <- withr::with_seed(2, quick_bart(cbind(k, trials - k) ~ x, d))
  shares <- withr::with_seed(2, quick_bart(k / trials ~ x, d, weights = trials, family = "logit"))
  for (rows in list(NULL, d)) {
    expect_equal(rstantools::log_lik(shares, rows), rstantools::log_lik(table, rows))
    expect_equal(
      rstantools::posterior_predict(shares, rows, seed = 3),
      sweep(rstantools::posterior_predict(table, rows, seed = 3), 2, d$trials, "/")
    )
  }
  expect_equal(simulate(shares, seed = 3)[[1]], simulate(table, seed = 3)[[1]] / d$trials)
})

test_that("a new row counts once unless it comes with a weight", {
  fit <- quick_bart(data.frame(x = 1:9), 1:9, weights = rep(3, 9), family = "poisson")
  new <- data.frame(x = 5)
  once <- dpois(7, predict(fit, new, draws = TRUE), log = TRUE)
  expect_equal(c(rstantools::log_lik(fit, new, y = 7)), c(once))
  expect_equal(c(rstantools::log_lik(fit, new, y = 7, weights = 2)), 2 * c(once))
})

test_that("a response is made from new rows in the units that it had in training", {
  d <- data.frame(x = 1:20, start = as.POSIXct("2020-01-01", tz = "UTC"))
  d$wait <- as.difftime(5 * d$x, units = "hours")
  d$end <- d$start + d$wait
  new <- d[d$wait > 24, ]
  units(new$wait) <- "days"
  for (formula in c(wait > 50 ~ x, end - start > 50 ~ x)) {
    fit <- quick_bart(formula, d)
    expect_equal(rstantools::log_lik(fit, new), rstantools::log_lik(fit)[, new$x])
  }
})

test_that("a response of dates or times is read from new rows of the same class", {
  dates <- data.frame(x = 1:9, y = as.Date("2020-01-01") + (1:9)^2)
  times <- transform(dates, y = as.POSIXct(y))
  fit <- quick_bart(y ~ x, times)
  expect_equal(rstantools::log_lik(fit, times), rstantools::log_lik(fit), tolerance = 1e-5)
  fit <- quick_bart(y ~ x, dates)
  expect_equal(rstantools::log_lik(fit, dates), rstantools::log_lik(fit), tolerance = 1e-5)
  expect_refused(rstantools::log_lik(fit, times), "POSIXct")
})

test_that("no new rows give no columns", {
  d <- data.frame(x = 1:9, y = sqrt(1:9))
  fit <- quick_bart(y ~ x, d)
  none <- c(length(fit$chain), 0)
  expect_equal(dim(rstantools::log_lik(fit, d[0, ])), none)
  expect_equal(dim(rstantools::posterior_predict(fit, d[0, ])), none)
  expect_equal(dim(rstantools::predictive_interval(fit, newdata = d[0, ])), c(0, 2))
  skip_if_not_installed("survival")
  fit <- quick_bart(survival::Surv(y, y + 1, type = "interval2") ~ x, d)
  expect_equal(dim(rstantools::log_lik(fit, d[0, ])), none)
})

test_that("missing trials in new rows are named as trials", {
  d <- data.frame(x = 1:9, k = 1:9)
  fit <- quick_bart(cbind(k, 9 - k) ~ x, d)
  expect_refused(rstantools::posterior_predict(fit, transform(d, k = NA)), "trials cannot be read")
})
