skip_if_not_installed("survival")

log_normal_times <- function(n = 600) {
  set.seed(2)
  x <- runif(n)
  data.frame(x, f = 2 * x, time = exp(2 * x + rnorm(n, sd = 0.7)), visit = exp(runif(n, -0.5, 2.5)))
}

test_that("every kind of censoring recovers f(x) and sigma", {
  d <- log_normal_times()
  responses <- with(
    d,
    list(
      survival::Surv(pmin(time, visit), time < visit),
      survival::Surv(pmax(time, visit), time > visit, type = "left"),
      survival::Surv(floor(time), ceiling(time), type = "interval2"),
      survival::Surv(
        ifelse(time < visit, NA, visit),
        ifelse(time < visit, visit, NA),
        type = "interval2"
      )
    )
  )
  for (j in seq_along(responses)) {
    family <- if (j == 1) "aft" else "auto"
    fit <- quick_bart(d["x"], responses[[j]], family = family, k = 4, nskip = 100, ndpost = 200)
    expect_equal(fit$family, "aft")
    expect_lt(error_of(predict(fit, type = "link"), d$f), 0.2)
    expect_equal(sigma(fit), 0.7, tolerance = 0.15)
  }
})

test_that("95% censoring fits, and the chains agree", {
  d <- log_normal_times(3000)
  end <- quantile(d$time, 0.05)
  fit <- quick_bart(
    survival::Surv(pmin(time, end), time < end) ~ x,
    d,
    family = "aft",
    nskip = 200,
    ndpost = 400
  )
  expect_lt(diff(range(tapply(fit$sigma, fit$chain, mean))), 0.1)
  expect_equal(sigma(fit), 0.7, tolerance = 0.2)
  survival <- predict(fit, type = "survival", times = end)
  expect_lt(error_of(survival, plnorm(end, d$f, 0.7, lower.tail = FALSE)), 0.025)
})

test_that("predictions and densities are log-normal, in any unit of time", {
  skip_if_not_installed("rstantools")
  d <- transform(log_normal_times(100), seen = pmin(time, visit), event = time < visit)
  fit <- quick_bart(survival::Surv(seen, event) ~ x, d, family = "aft")
  f <- t(fit$yhat.train)
  sigma <- rep(fit$sigma, each = 100)
  expected <- plnorm(d$seen, f, sigma, lower.tail = FALSE, log.p = TRUE)
  expected[d$event, ] <- dlnorm(d$seen, f, sigma, log = TRUE)[d$event, ]
  expect_equal(rstantools::log_lik(fit), t(expected), ignore_attr = TRUE)
  above <- Vectorize(function(time) mean(plnorm(time, f[1, ], fit$sigma, lower.tail = FALSE)))
  expect_equal(c(predict(fit, d[1, ], "survival", times = c(0, 3))), above(c(0, 3)))
  expect_equal(
    unname(predict(fit, d[1, ], times = 3)),
    integrate(above, 0, 3)$value,
    tolerance = 1e-5
  )
  expect_equal(unname(predict(fit, d[1, ], times = Inf)), mean(exp(f[1, ] + fit$sigma^2 / 2)))
  expect_equal(above(c(predict(fit, d[1, ], "quantile", probs = 0.2))), 0.8, tolerance = 1e-6)
  in_days <- quick_bart(survival::Surv(365 * seen, event) ~ x, d, family = "aft")
  expect_equal(fitted(in_days) / 365, fitted(fit), tolerance = 1e-3)
})

test_that("times that the model cannot have are refused", {
  fit <- function(time, event) quick_bart(1:4, survival::Surv(time, event), family = "aft")
  expect_refused(fit(c(2, 0, 1, 3), rep(1, 4)), "row 2 is 0")
  expect_refused(fit(1:4, rep(0, 4)), "no events")
  expect_refused(fit(rep(2, 4), rep(1, 4)), "two different times")
  expect_true(all(is.finite(fitted(fit(c(0, 1, 2, 3), c(0, 0, 0, 1))))))
})

test_that("the standard deviation is that of log time, and is called so", {
  d <- transform(log_normal_times(100), seen = pmin(time, visit), event = time < visit)
  fit <- quick_bart(survival::Surv(seen, event) ~ x, d, family = "aft")
  table <- bart_scenarios(fit, list(x = 0.5), type = "sd")
  expect_equal(table$estimate, sigma(fit))
  expect_identical(attr(table, "about")$quantity, "standard deviation of log time")
})

weighted_times <- function(weights) {
  set.seed(1)
  data <- data.frame(x = runif(120), w = rep_len(weights, 120), status = 1)
  data$time <- exp(data$x + rnorm(120, sd = 1 / sqrt(pmax(data$w / min(data$w[data$w > 0]), 1))))
  model <- survival::Surv(time, status) ~ x
  fit <- quick_bart(model, data, weights = w, family = "aft") # nolint: object_usage_linter.
  list(data = data, fit = fit)
}

test_that("means and curves do not depend on the unit of the weights", {
  answers <- function(weights) {
    made <- weighted_times(weights)
    contrast <- function(...) bart_contrast(made$fit, list(x = c(0.1, 0.9)), ...)$estimate
    list(
      fitted(made$fit),
      predict(made$fit, made$data),
      rstantools::posterior_epred(made$fit, newdata = made$data),
      bart_survival(made$fit, made$data[1:3, ], times = 2)$estimate,
      contrast(type = "survival", times = 2),
      contrast(newdata = made$data, each = TRUE),
      pdbart(made$fit, type = "response", pl = FALSE)$fd
    )
  }
  skip_if_not_installed("rstantools")
  expect_equal(answers(256 * c(1, 4, 0)), answers(c(1, 4, 0)), tolerance = 1e-6)
})

test_that("a curve has the noise of its row's weight", {
  fit <- weighted_times(c(1, 16))$fit
  for (weight in c(1, 16)) {
    new <- data.frame(x = 0.5, w = weight)
    time <- c(predict(fit, new, type = "quantile", probs = 0.9))
    expect_equal(c(predict(fit, new, type = "survival", times = time)), 0.1, tolerance = 1e-3)
    expect_equal(predict(fit, new["x"], weights = weight), predict(fit, new))
    average <- bart_scenarios(fit, list(x = 0.5), new, type = "survival", times = time)
    expect_equal(average$estimate, 0.1, tolerance = 1e-3)
  }
  expect_error(predict(fit, new["x"]), "Or add `w`")
  expect_error(bart_scenarios(fit, list(x = 0.5), new["x"]), "Add `w`")
  expect_length(predict(fit, new["x"], type = "link"), 1)
})

test_that("a weight that is held changes the noise, and one that is missing is named", {
  data <- weighted_times(c(1, 16))$data
  fit <- quick_bart(survival::Surv(time, status) ~ x + w, data, weights = w, family = "aft")
  by_hand <- vapply(c(1, 16), function(weight) mean(predict(fit, transform(data, w = weight))), 0)
  expect_equal(bart_scenarios(fit, list(w = c(1, 16)))$estimate, by_hand)
  data$w[[2]] <- NA
  expect_error(bart_scenarios(fit, list(x = 0.5), data), "weight, which is NA")
})

test_that("marginaleffects finds the weights of the training rows", {
  skip_if_not_installed("marginaleffects")
  skip_if_not_installed("collapse")
  withr::local_options(marginaleffects_posterior_center = "mean")
  data <- weighted_times(c(1, 16))$data
  fit <- quick_bart(data["x"], survival::Surv(data$time), weights = data$w, family = "aft")
  expect_equal(marginaleffects::predictions(fit)$estimate, unname(fitted(fit)))
})
