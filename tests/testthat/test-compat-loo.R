skip_if_not_installed("loo")

# Runs this short have high Pareto k values, which loo warns of.
quiet_loo <- function(...) suppressWarnings(loo::loo(...))

test_that("loo() takes efficiencies by chain, and leaves out rows of zero weight", {
  fit <- awkward_fit(ndpost = 202, keeptrainfits = FALSE)
  result <- quiet_loo(fit, save_psis = TRUE)
  expect_identical(dim(result), c(202L, nobs(fit)))
  f <- predict(fit, draws = TRUE)[, 5]
  likelihood <- dnorm(fit$y[5], f, fit$sigma / sqrt(fit$weights[5]))
  # The first two chains have a draw more than the others.
  r_eff <- loo::relative_eff(likelihood[-c(51, 102)], chain_id = rep(1:4, each = 50))
  expect_equal(attr(result$psis_object, "r_eff")[[4]], r_eff)
  expect_equal(
    result$pointwise[4, ],
    quiet_loo(matrix(log(likelihood)), r_eff = r_eff)$pointwise[1, ]
  )
})

test_that("loo() of a nearly flat ridge is close to exact leave-one-out", {
  data <- field_data()
  set.seed(1)
  fit <- bayes_ridge(y ~ x + soil, data, lambda = 1e-6, sigma = 0.2, verbose = FALSE)
  linear <- lm(y ~ x + soil, data)
  kept <- 1 - hatvalues(linear)
  exact <- sum(dnorm(residuals(linear) / kept, 0, 0.2 / sqrt(kept), log = TRUE))
  expect_lt(abs(quiet_loo(fit)$estimates["elpd_loo", "Estimate"] - exact), 0.5)
})

test_that("loo_compare() ranks BART, ridge and lasso by name", {
  data <- field_data()
  data$y <- data$y + 4 * sin(8 * data$x)
  trees <- quick_bart(y ~ x + soil, data, ndpost = 200, nskip = 100)
  ridge <- quick_linear(bayes_ridge, y ~ x + soil, data)
  lasso <- quick_linear(bayes_lasso, y ~ x + soil, data)
  ranks <- loo::loo_compare(suppressWarnings(list(
    loo::loo(ridge),
    loo::loo(trees),
    loo::loo(lasso)
  )))
  names <- as.data.frame(ranks)$model %||% rownames(ranks)
  expect_identical(names[[1]], "trees")
  expect_setequal(names[-1], c("ridge", "lasso"))
  other <- quick_linear(bayes_ridge, 2 * y ~ x, data)
  expect_warning(loo::loo_compare(quiet_loo(ridge), quiet_loo(other)), "same y")
})

test_that("loo() takes probit", {
  fit <- quick_bart(wet ~ x + soil, awkward_data(), ndpost = 200)
  expect_gt(quiet_loo(fit)$estimates["elpd_loo", "Estimate"], 38 * log(0.5))
})

test_that("loo() numbers rows as the data do, whichever were left out", {
  data <- awkward_data()
  data$y[[20]] <- 30
  # A large k keeps the trees from fitting that row by itself.
  result <- quiet_loo(quick_bart(
    y ~ x + soil,
    data,
    weights = w,
    k = 8,
    ndpost = 200,
    family = "gaussian"
  ))
  expect_identical(names(which.min(result$pointwise[, "elpd_loo"])), "20")
  expect_equal(loo::pareto_k_values(result)[[20]], result$pointwise["20", "influence_pareto_k"])
  expect_true(20 %in% loo::pareto_k_ids(result))
  expect_identical(rownames(result$pointwise), as.character(setdiff(1:40, c(2, 5, 7))))
  expect_equal(sum(loo::pareto_k_table(result)[, "Count"]), 37)
  expect_output(print(result), "by 37 log-likelihood")
})

test_that("loo() uses or refuses each argument, and waic() has the same rows", {
  fit <- awkward_fit(ndpost = 100)
  log_lik <- unname(log_lik.rustbart(fit)[, -4])
  expect_equal(quiet_loo(fit, r_eff = 1)$estimates, quiet_loo(log_lik, r_eff = 1)$estimates)
  expect_refused(loo::loo(fit, moment_match = TRUE), "`moment_match` is not available")
  expect_refused(loo::loo(fit, k_threshold = 0.7), "no argument `k_threshold`")
  suppressWarnings(expect_equal(loo::waic(fit)$estimates, loo::waic(log_lik)$estimates))
})

test_that("loo() leaves out one copy of a counted row, but a share with all its trials", {
  set.seed(1)
  d <- data.frame(x = runif(12), y = rpois(12, 2), w = c(0, 1, 3))
  copies <- rep(1:12, d$w)
  fit <- quick_bart(y ~ x, d, weights = w, family = "poisson")
  once <- t(dpois(d$y, t(predict(fit, draws = TRUE)), log = TRUE))
  result <- quiet_loo(fit, r_eff = 1)
  expect_equal(result$estimates, quiet_loo(once[, copies], r_eff = 1)$estimates)
  expect_identical(rownames(result$pointwise), as.character(copies))
  expect_equal(loo::pareto_k_values(result)[copies], unname(result$pointwise[, 5]))

  fit <- quick_bart(y / 9 ~ x, d, weights = rep(9, 12), family = "logit")
  chances <- t(predict(fit, draws = TRUE))
  whole <- t(dbinom(d$y, 9, chances, log = TRUE))
  expect_equal(quiet_loo(fit, r_eff = 1)$estimates, quiet_loo(whole, r_eff = 1)$estimates)
})

test_that("loo() refuses more copies of rows than memory holds, before it makes them", {
  d <- data.frame(x = c(0, 0, 1, 1), y = c(0, 1), w = 1e14)
  expect_refused(loo::loo(quick_bart(y ~ x, d, weights = w, family = "logit")), "needs about")
})

test_that("a row without trials is no observation, as in glm()", {
  d <- data.frame(x = 1:9, k = c(0, 1:8), trials = c(0, rep(9, 8)))
  fit <- quick_bart(cbind(k, trials - k) ~ x, d)
  expect_equal(nobs(fit), nobs(glm(cbind(k, trials - k) ~ x, binomial, d)))
  expect_equal(rownames(suppressWarnings(loo::loo(fit))$pointwise), as.character(2:9))
})
