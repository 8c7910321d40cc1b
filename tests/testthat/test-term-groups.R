schools <- school_rows()

effective <- function(draws) posterior::ess_bulk(matrix(draws, ncol = 4))

contrast_draws <- function(fit, vary) c(as.array(bart_contrast(fit, vary, type = "link")))

test_that("Orthodont agrees with lme(), and mixes", {
  skip_if_not_installed("nlme")
  model <- nlme::lme(distance ~ age + Sex, nlme::Orthodont, ~ 1 | Subject)
  set.seed(1)
  fit <- bart(distance ~ age + Sex + (1 | Subject), nlme::Orthodont, nthread = 1)
  sd <- fit$parameters[, "sd[Subject]"]
  expect_equal(mean(sd), sqrt(nlme::getVarCov(model)[[1]]), tolerance = 0.15)
  expect_gt(effective(sd), 200)
  effect <- contrast_draws(fit, list(Sex = c("Male", "Female")))
  expect_lt(abs(mean(effect) - nlme::fixef(model)[[3]]), sqrt(vcov(model)[3, 3]))
})

# Given the other term, each would move by a thirtieth of its posterior standard deviation.
test_that("with precise groups, a group-level effect and a nested sd still mix", {
  set.seed(2)
  rows <- data.frame(outer = rep(1:20, each = 30), inner = rep(1:60, each = 10))
  rows$treated <- rows$outer > 10
  rows$y <- rows$treated + rnorm(20)[rows$outer] + rnorm(60)[rows$inner] + rnorm(600, sd = 0.1)
  fit <- bart(y ~ treated + (1 | outer / inner), rows, ntree = 50, ndpost = 400, nthread = 1)
  effect <- contrast_draws(fit, list(treated = c(FALSE, TRUE)))
  means <- lm(y ~ treated, aggregate(rows, rows["outer"], mean)[-1])
  expect_equal(sd(effect), sqrt(vcov(means)[2, 2]), tolerance = 0.25)
  expect_gt(effective(effect), 100)
  expect_gt(effective(fit$parameters[, "sd[outer]"]), 100)
})

test_that("with precise groups, a shared slope mixes, as do other terms' group-level effects", {
  set.seed(2)
  rows <- data.frame(g = rep(1:20, each = 20), t = runif(400))
  rows$treated <- rows$g > 10
  rows$y <- rows$treated + rnorm(20)[rows$g] + rnorm(400, sd = 0.1)
  fit <- function(fitter, ...) fitter(..., data = rows, ndpost = 400, nthread = 1)
  arms <- list(treated = c(FALSE, TRUE))
  expect_gt(effective(contrast_draws(fit(bart, y ~ treated + (1 | g), smooth = TRUE), arms)), 100)
  expect_gt(effective(contrast_draws(fit(bart_causal, y ~ t + (1 | g), "treated"), arms)), 100)
  rows$y <- rows$y + rnorm(20)[rows$g] * rows$t
  trend <- bart_contrast(fit(bart, y ~ t + (t | g)), list(t = c(0.1, 0.9)), re.form = NA)
  expect_gt(effective(c(as.array(trend))), 40)
})

test_that("every family but multinomial finds the groups' effects", {
  skip_if_not_installed("nlme")
  skip_if_not_installed("survival")
  set.seed(3)
  truth <- rnorm(20)
  rows <- data.frame(g = rep(1:20, each = 20), x = runif(400))
  link <- truth[rows$g] + rows$x
  y <- link + rnorm(400)
  counts <- rpois(400, exp(link))
  responses <- list(
    gaussian = y,
    student = y,
    probit = y > 0,
    logit = y > 0,
    ordinal = cut(y, c(-Inf, 0, 1, Inf), ordered_result = TRUE),
    poisson = counts,
    negbin = counts,
    ph = survival::Surv(rexp(400, exp(link)), runif(400) < 0.8),
    aft = survival::Surv(exp(y), runif(400) < 0.8)
  )
  expect_setequal(c(names(responses), "multinomial"), names(family_makers()))
  for (family in names(responses)) {
    rows$y <- responses[[family]]
    fit <- fit_groups(y ~ x + (1 | g), rows, family = family, ndpost = 100)
    expect_gt(cor(nlme::ranef(fit)$g[[1]], truth), 0.8, label = family)
  }
  rows$y <- y
  unequal <- fit_groups(y ~ x + (1 | g), rows, variance = TRUE)
  expect_gt(cor(nlme::ranef(unequal)$g[[1]], truth), 0.8)
  expect_refused(bart(factor(counts %% 3) ~ x + (1 | g), rows), "multinomial")
})

test_that("the units and origin of a correlated slope change nothing but its parameters", {
  fit <- fit_groups(y ~ x + (time | school), schools)
  moved <- fit_groups(y ~ x + (time | school), transform(schools, time = 1024 * (time + 2000)))
  expect_equal(moved$yhat.train, fit$yhat.train, tolerance = 1e-5)
  expect_equal(1024 * moved$parameters[, 3], fit$parameters[, 3], tolerance = 1e-5)
  # The intercept is the effect where the variable is zero.
  p <- fit$parameters
  at_zero <- sqrt(p[, 2]^2 + (2000 * p[, 3])^2 - 2 * 2000 * p[, 2] * p[, 3] * p[, 4])
  expect_equal(moved$parameters[, 2], at_zero, tolerance = 1e-5)
})

test_that("the type of the labels changes no draw and no match", {
  numbers <- 1e5 * (13 - match(schools$school, LETTERS))
  forms <- list(
    numbers,
    as.integer(numbers),
    factor(numbers),
    format(as.integer(numbers), trim = TRUE)
  )
  fit <- fit_groups(y ~ x + (1 | school), schools)
  for (labels in c(forms, list(as.Date("2020-01-01") + numbers / 1e5))) {
    expect_same_draws(fit_groups(y ~ x + (1 | school), transform(schools, school = labels)), fit)
  }
  fit <- fit_groups(y ~ x + (1 | school), transform(schools, school = numbers))
  for (labels in forms) {
    expect_equal(predict(fit, transform(schools, school = labels)), predict(fit))
  }
})

test_that("labels that join to the same text are different groups", {
  rows <- data.frame(a = c("p:q", "p"), b = c("r", "q:r"), x = 1:20, y = sin(1:20))
  expect_output(print(fit_groups(y ~ x + (1 | a:b), rows)), "2 groups of a:b")
})

test_that("rows that are left out make no group", {
  unused <- schools$school == "A"
  fit <- fit_groups(y ~ x + (1 | school), schools[!unused, ])
  schools$school[[1]] <- NA
  dropped <- fit_groups(y ~ x + (1 | school), transform(schools, y = replace(y, unused, NA)))
  expect_same_draws(dropped, fit)
  set.seed(1)
  weighted <- update(
    dropped,
    y ~ x + (1 | school),
    data = schools,
    weights = 1 - unused,
    ndpost = 40
  )
  expect_output(print(weighted), "11 groups of school")
  expect_equal(fitted(weighted)[unused], predict(weighted, re.form = NA)[unused], tolerance = 1e-5)
})

test_that("the prior on sigma is placed by the noise within groups", {
  rows <- transform(schools, y = 100 * match(school, LETTERS) + sin(seq_along(y)))
  within <- sigma(lm(y ~ school, rows))
  expect_equal(fit_groups(y ~ x + (1 | school), rows)$sigest, within)
})

test_that("groups that cannot be fitted are refused, and the term is named", {
  rows <- transform(
    schools,
    id = seq_along(y),
    one = "only",
    gap = replace(time, 7, NA),
    big = 2^53 + time
  )
  expect_snapshot({
    refusal(bart(y ~ x + (1 | gap), rows))
    refusal(bart(y ~ x + (1 | one), rows))
    refusal(bart(y ~ x + (1 | id), rows))
    refusal(bart(y ~ x + (1 | big), rows))
    refusal(bart(y ~ x + (gap | school), rows))
    refusal(bart(y ~ x + (I(0 * x) | school), rows))
    refusal(bart(y ~ x + (1 | school) + (time | school), rows))
    refusal(bart(y ~ x + (school | rater), rows))
  })
  expect_refused(bart(y ~ x + (log(x) | school), rows, monotone = c(x = 1)), "(log(x) | school)")
})

test_that("cross-validation holds out whole groups of one grouping, and says so", {
  search <- function(formula, ...) {
    bart_cv(formula, schools, list(k = 2), ..., ntree = 10, ndpost = 40, nskip = 30, nthread = 1)
  }
  set.seed(1)
  expect_message(whole <- search(y ~ x + time + (scale(time) | school)), "whole groups of `school`")
  expect_true(all(rowSums(table(schools$school, whole$folds) > 0) == 1))
  expect_no_message(rows <- search(y ~ x + time + (time | school), folds = rep(1:3, 40)))
  expect_gt(whole$results$loss, 2 * rows$results$loss)
  expect_gt(whole$results$coverage, 0.8)
  expect_message(few <- search(y ~ x + (1 | private)), "2 folds")
  expect_setequal(few$folds, 1:2)
  expect_message(search(y ~ x + (1 | school) + (1 | rater)), "single rows")
})
