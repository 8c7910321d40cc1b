skip_if_not_installed("survival")

surv <- survival::Surv

survival_rows <- function(n = 200, follow = 2) {
  set.seed(2)
  rows <- data.frame(x = runif(n), arm = rbinom(n, 1, 0.5))
  time <- rweibull(n, 2, exp(-rows$x - rows$arm / 2))
  rows$time <- pmin(time, runif(n, 0, follow))
  rows$status <- as.double(rows$time == time)
  rows
}

rows <- survival_rows()
fit <- short_fit(surv(time, status) ~ ., rows)

test_that("a right-censored Surv() gets proportional hazards, and the dot leaves it out", {
  expect_equal(fit$family, "ph")
  expect_equal(colnames(fit$varcount), c("x", "arm"))
  held <- rows[1:2]
  held$outcome <- surv(rows$time, rows$status)
  expect_equal(short_fit(outcome ~ ., held)$yhat.train, fit$yhat.train)
  expect_equal(short_fit(rows[1:2], held$outcome)$yhat.train, fit$yhat.train)
  expect_equal(model.frame(fit)[[1]], held$outcome)
})

test_that("a Surv() is read where its package is not loaded", {
  skip_if_not_installed("callr")
  held <- rows[1:2]
  held$outcome <- surv(replace(rows$time, 3, NA), rows$status)
  run <- function(held) {
    fit <- rustbart::bart(outcome ~ ., held, subset = 1:50, ndpost = 4, nskip = 4, nthread = 1)
    list(fit$family, stats::nobs(fit), isNamespaceLoaded("survival"))
  }
  expect_equal(callr::r(run, list(held)), list("ph", 49, FALSE))
})

test_that("every kind of censoring is read and given back", {
  kinds <- list(
    surv(1:3, c(1, 0, 1)),
    surv(1:3, c(1, 0, 1), type = "left"),
    surv(c(NA, 2, 3, 4), c(1, 2, 5, NA), type = "interval2")
  )
  ends <- list(c(1:3, 1, Inf, 3), c(1, 0, 3, 1:3), c(0, 2:4, 1, 2, 5, Inf))
  for (j in 1:3) {
    read <- read_survival(list(y = kinds[[j]], y_name = "y"))
    expect_equal(c(read$y), ends[[j]])
    expect_equal(decode_survival(read$y, list(outcome = read$about)), kinds[[j]])
  }
})

test_that("bad times are refused, with the response and the row", {
  try_fit <- function(y, ...) short_fit(y ~ x, list(x = rows$x, y = y), ...)
  expect_refused(
    try_fit(surv(replace(rows$time, 5, -1), rows$status)),
    "`y` must be finite and not negative, but row 5 is -1"
  )
  expect_refused(try_fit(surv(replace(rows$time, 6, Inf), rows$status)), "row 6 is Inf")
  expect_refused(try_fit(surv(replace(rows$time, c(2, 9), c(NA, -1)), rows$status)), "row 9 is")
  expect_refused(try_fit(surv(rows$time, 0 * rows$status)), "`y` has no events")
  expect_refused(try_fit(surv(0 * rows$time, rows$time, rows$status)), "late entry")
  expect_refused(try_fit(surv(rows$time, factor(rows$status + rows$arm))), "competing risks")
  expect_refused(try_fit(surv(rows$time, rows$status, type = "left"), family = "ph"), "aft")
  expect_refused(try_fit(rows$time, family = "ph"), "Surv")
  expect_refused(try_fit(surv(rows$time, rows$status), family = "gaussian"), "`y`")
  expect_refused(predict(fit, rows, type = "survival", times = -1), "`times`")
  expect_refused(predict(fit, rows, type = "link", times = 1), "`times`")
})

test_that("means, quantiles, densities and residuals follow from the survival curve", {
  curve <- function(times, at = 1) c(predict(fit, rows[at, ], type = "survival", times = times))
  # By the midpoint rule, since the curve's kinks can stop integrate().
  area <- function(to) to * mean(curve(to * (1:4000 - 0.5) / 4000))
  expect_equal(
    c(predict(fit, rows[1, ], times = c(0.3, Inf))),
    c(area(0.3), area(20)),
    tolerance = 1e-4
  )
  expect_equal(fitted(fit)[[1]], area(max(rows$time[rows$status == 1])), tolerance = 1e-4)
  probs <- c(0.01, 0.5, 0.999)
  expect_equal(
    1 - curve(c(predict(fit, rows[1, ], "quantile", probs = probs))),
    probs,
    tolerance = 1e-5
  )
  for (at in match(0:1, rows$status)) {
    near <- predict(fit, rows[at, ], "survival", times = rows$time[[at]] - c(0, 1e-7), draws = TRUE)
    near <- matrix(near, ncol = 2)
    density <- if (rows$status[[at]] == 1) (near[, 2] - near[, 1]) / 1e-7 else near[, 1]
    found <- ask_draws(fit, list(quantity = "log_density"), 1:100)[, at]
    expect_equal(found, log(density), tolerance = 1e-5)
    expect_equal(residuals(fit, "martingale")[[at]], rows$status[[at]] + mean(log(near[, 1])))
  }
  simulated <- unlist(simulate(fit, 100, seed = 1))
  expect_equal(mean(simulated > 0.4), mean(curve(0.4, 1:200)), tolerance = 0.03)
})

test_that("the unit of time changes nothing, and times may have their own", {
  days <- transform(rows, time = as.difftime(time * 1024, units = "days"))
  scaled <- short_fit(surv(time, status) ~ ., days)
  expect_equal(fitted(scaled), 1024 * fitted(fit))
  weeks <- predict(scaled, days, "survival", times = as.difftime(512 / 7, units = "weeks"))
  expect_equal(c(weeks), c(predict(fit, rows, "survival", times = 0.5)))
})

test_that("log_lik() reads a Surv() from new rows as it read the training rows", {
  skip_if_not_installed("rstantools")
  expected <- rstantools::log_lik(fit)
  expect_equal(rstantools::log_lik(fit, rows), expected)
  expect_equal(model.frame(fit, rows)[[1]], surv(rows$time, rows$status))
  expect_refused(rstantools::log_lik(fit, rows[1:3]), "Give it as `y`")
  gap <- transform(rows[1:2, ], time = c(NA, 1))
  expect_equal(is.na(rstantools::log_lik(fit, gap)[1, ]), c(TRUE, FALSE))

  # On its own, a status of 1 is an event.
  coded <- transform(rows, status = status + 1)
  formulas <- list(
    survival::Surv(time, status) ~ x + arm,
    surv(event = status == 2, time = time) ~ x + arm,
    surv(time, status, type = "left") ~ x + arm,
    surv(time, time + status, type = "interval2") ~ x + arm
  )
  for (formula in formulas) {
    other <- short_fit(formula, coded)
    for (part in split(seq_len(nrow(coded)), coded$status)) {
      expect_equal(rstantools::log_lik(other, coded[part, ]), rstantools::log_lik(other)[, part])
    }
  }

  scaled <- short_fit(surv(time / max(time), status) ~ x, rows)
  expect_refused(rstantools::log_lik(scaled, rows), "Give it as `y`")
  days <- transform(rows, time = as.difftime(time, units = "days"))
  hours <- transform(rows, time = as.difftime(24 * time, units = "hours"))
  expect_equal(rstantools::log_lik(short_fit(surv(time, status) ~ ., days), hours), expected)
})

test_that("new intervals of time are read in the training units", {
  skip_if_not_installed("rstantools")
  within <- function(scale, unit) {
    transform(
      rows,
      from = as.difftime(scale * time, units = unit),
      to = as.difftime(scale * (time + 1), units = unit)
    )
  }
  fit <- short_fit(surv(from, to, type = "interval2") ~ x, within(1, "days"))
  expect_equal(rstantools::log_lik(fit, within(24, "hours")), rstantools::log_lik(fit))
})

test_that("an interval keeps its unit of time, which both ends must share", {
  days <- transform(rows, from = as.difftime(7 * time, units = "days"))
  days$to <- 2 * days$from
  fit <- short_fit(surv(from, to, type = "interval2") ~ x, days, subset = x > 0.1)
  expect_equal(
    bart_survival(fit, days[1, ], times = as.difftime(0.5, units = "weeks")),
    bart_survival(fit, days[1, ], times = 3.5)
  )
  units(days$to) <- "hours"
  mixed <- "`from` is in days, but `to` is in hours"
  expect_refused(short_fit(surv(from, to, type = "interval2") ~ x, days), mixed)
  expect_refused(short_fit(surv(from, to, 3 * status, type = "interval") ~ x, days), mixed)
  expect_refused(short_fit(surv(to, status, origin = from) ~ x, days), "`from` is in days")
})

test_that("the special terms of coxph() are not taken for predictors", {
  strata <- survival::strata
  expect_refused(short_fit(surv(time, status) ~ x + strata(arm), rows), "`strata(arm)`")
  expect_refused(short_fit(surv(time, status) ~ x + survival::cluster(arm), rows), "(1 | g)")
  expect_refused(
    short_fit(surv(time, status) ~ x + survival::frailty.gamma(arm), rows, family = "aft"),
    "(1 | g)"
  )
  expect_equal(nobs(short_fit(surv(time, status) ~ strata, transform(rows, strata = arm))), 200)
})

test_that("bart_survival() names the arguments of predict() that it cannot pass on", {
  expect_refused(bart_survival(fit, rows, se.fit = TRUE), "takes no `se.fit`")
  expect_refused(bart_survival(fit, rows, type = "link"), "takes no `type`")
})

test_that("a new status must be coded as the training one was", {
  skip_if_not_installed("rstantools")
  coded <- transform(rows, status = status + 1)
  expect_refused(rstantools::log_lik(fit, coded), "must be 0 for a censored time and 1")
  logical <- transform(rows, status = status == 1)
  expect_equal(rstantools::log_lik(fit, logical), rstantools::log_lik(fit))
  other <- short_fit(surv(time, status) ~ x, coded)
  expect_refused(rstantools::log_lik(other, rows), "must be 1 for a censored time and 2")
  expect_refused(rstantools::log_lik(other, logical[logical$status, ]), "row 1 is TRUE")
})

test_that("ties, times of zero, heavy censoring and separation fit", {
  miss <- function(rows, time) {
    fit <- short_fit(surv(time, status) ~ ., rows)
    reference <- survival::survfit(surv(time, status) ~ arm, rows, stype = 2)
    found <- tapply(predict(fit, type = "survival", times = time), rows$arm, mean)
    max(abs(found - summary(reference, time, extend = TRUE)$surv))
  }
  expect_lt(miss(transform(survival_rows(600), time = round(time * 8)), 4), 0.05)
  expect_lt(miss(survival_rows(600, follow = 0.18), 0.1), 0.02)
  expect_lt(miss(transform(rows, status = status * arm), 0.4), 0.05)
  expect_lt(miss(transform(rows, status = seq_len(200) == which.min(time)), 0.4), 0.02)
})

test_that("weights count rows in the baseline", {
  weights <- rep(1:4, 50)
  learned <- function(data) learn_baseline(NULL, data)
  expect_equal(
    learned(list(y = fit$y, weights = weights)),
    learned(list(y = fit$y[rep(1:200, weights), ]))
  )
})

test_that("curves and contrasts are those of predict()", {
  curves <- bart_survival(fit, rows[3:4, ], times = c(0.2, 0.5), level = 0.8)
  found <- predict(fit, rows[4, ], "survival", "credible", 0.8, times = c(0.2, 0.5))
  expect_equal(unlist(curves[curves$row == "4", 3:5], use.names = FALSE), c(found))
  expect_silent(on_null_device(plot(bart_survival(fit, rows[3:4, ]))))
  expect_refused(plot(bart_survival(fit, rows[1:7, ])), "up to 6")
  expect_refused(bart_survival(short_fit(time ~ x, rows), rows), "gaussian")
  for (type in c("survival", "response")) {
    average <- function(at) mean(predict(fit, transform(rows, arm = at), type, times = 0.4))
    contrast <- bart_contrast(fit, list(arm = 0:1), type = type, times = 0.4)
    expect_equal(contrast$estimate, average(1) - average(0), tolerance = 1e-6)
    expect_lt(contrast$upr, 0)
  }
})

test_that("the plotted estimates and the concordance are the survival package's", {
  tied <- surv(round(rows$time, 1) + 0.1, rows$status)
  read <- function(y) read_survival(list(y = y, y_name = "y"))$y
  seen <- observed_survival(read(tied), rep(1:2, 100))
  reference <- survival::survfit(tied ~ 1, weights = rep(1:2, 100))
  expect_equal(seen$survival, summary(reference, seen$time)$surv)
  coarse <- surv(
    floor(4 * rows$time) + rows$arm / 2,
    floor(4 * rows$time) + 1 + rows$arm / 2,
    type = "interval2"
  )
  seen <- observed_survival(read(coarse), rep(1, 200))
  reference <- summary(survival::survfit(coarse ~ 1), seen$time, extend = TRUE)
  expect_equal(seen$survival, reference$surv, tolerance = 0.01)
  reference <- survival::concordance(surv(rows$time, rows$status) ~ fitted(fit))
  expect_equal(concordance(fit), reference$concordance)
})

test_that("folds share out the events", {
  rare <- transform(rows, status = seq_len(200) <= 5)
  folds <- assign_folds(
    5,
    list(y = rare$time),
    list(family = "ph", y = cbind(upper = ifelse(rare$status, 1, Inf)))
  )
  expect_equal(sort(folds[1:5]), 1:5)
})
