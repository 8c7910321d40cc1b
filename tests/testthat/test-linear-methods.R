set.seed(1)
fit <- bayes_lasso(mpg ~ wt + hp + factor(cyl), mtcars, ndpost = 200)

test_that("predictions are those of the coefficients' draws", {
  rows <- mtcars[rep(1:32, 5), ]
  x <- cbind(1, rows$wt, rows$hp, outer(rows$cyl, c(4, 6, 8), "=="))
  draws <- tcrossprod(cbind(fit$intercept, fit$beta), x)
  expect_equal(predict(fit, rows, draws = TRUE), draws)
  expect_equal(predict(fit, rows), c(x %*% coef(fit)), ignore_attr = "names")
  expect_equal(predict(fit, rows[1, ], draws = TRUE), draws[, 1, drop = FALSE])
  expect_length(predict(fit, rows[0, ]), 0)
  credible <- predict(fit, rows, interval = "credible", level = 0.8)
  expect_equal(
    credible[, "lwr"],
    apply(draws, 2, quantile, 0.1, names = FALSE),
    ignore_attr = "names"
  )
  upper <- predict(fit, rows, interval = "prediction")[[1, "upr"]]
  expect_equal(mean(pnorm(upper, draws[, 1], fit$sigma)), 0.975, tolerance = 1e-5)
})

test_that("the standard methods work, also on a saved fit", {
  fit <- unserialize(serialize(fit, NULL))
  expect_equal(fitted(fit) + residuals(fit), mtcars$mpg, ignore_attr = "names")
  expect_equal(c(nobs(fit), sigma(fit)), c(32, mean(fit$sigma)))
  expect_equal(dim(simulate(fit, 3)), c(32, 3))
  expect_named(model.frame(fit), c("mpg", "wt", "hp", "factor(cyl)"))
  smaller <- update(fit, . ~ . - factor(cyl), lambda = 1)
  expect_s3_class(smaller, "bayes_lasso")
  expect_named(coef(smaller), c("(Intercept)", "wt", "hp"))
  expect_true("wt:hp" %in% names(coef(update(fit, . ~ . + wt:hp))))
  expect_error(update(fit, . ~ . - 1), "removes the intercept")
  fit$format <- 99
  expect_error(coef(fit), "has format 99")
})

test_that("intervals and the summary agree with the draws", {
  ends <- quantile(fit$beta[, "wt"], c(0.05, 0.95), names = FALSE)
  expect_equal(confint(fit, "wt", 0.9), matrix(ends, 1, dimnames = list("wt", c("5 %", "95 %"))))
  expect_equal(confint(fit, 2:3), confint(fit)[2:3, ])
  expect_error(confint(fit, "weight"), "`parm` must give names or positions")
  expect_equal(
    unlist(coef(summary(fit, level = 0.9))["wt", ], use.names = FALSE),
    c(coef(fit)[["wt"]], sd(fit$beta[, "wt"]), ends)
  )
})

test_that("printing says what was fixed, and stays short", {
  expect_output(print(summary(fit)), "Bayesian lasso.*lambda: [0-9.]+ \\(95% interval")
  wide <- bayes_ridge(matrix(rnorm(3000), 10), 1:10, lambda = 2, ndpost = 8)
  expect_output(print(wide), "lambda: fixed at 2.*and 281 more")
})

test_that("the plot shows the chosen coefficients, or the clearest of many", {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_equal(plot(fit), coef(summary(fit))[-1, ])
  expect_equal(rownames(plot(fit, c("hp", "(Intercept)"))), c("hp", "(Intercept)"))
  set.seed(1)
  x <- matrix(rnorm(5000), 100)
  shown <- plot(bayes_ridge(cbind(0, x), x[, 50] + rnorm(100), ndpost = 100))
  expect_equal(nrow(shown), 30)
  expect_equal(c("x1", "x51") %in% rownames(shown), c(FALSE, TRUE))
})

test_that("as_draws() holds what was learned, by chain", {
  draws <- posterior::as_draws(fit)
  expect_equal(posterior::variables(draws), c("sigma", "lambda", names(coef(fit))))
  expect_equal(c(draws[, 2, "wt"]), fit$beta[fit$chain == 2, "wt"])
  clash <- bayes_ridge(cbind(sigma = mtcars$wt), mtcars$mpg, lambda = 1)
  expect_equal(
    posterior::variables(posterior::as_draws(clash)),
    c("sigma", "(Intercept)", "sigma.1")
  )
  fixed <- update(clash, sigma = 1)
  expect_equal(posterior::variables(posterior::as_draws(fixed)), c("(Intercept)", "sigma"))
})

test_that("a new level is refused without advice that only trees can follow", {
  fit <- quick_linear(bayes_ridge, Sepal.Width ~ Species, iris)
  error <- expect_error(predict(fit, data.frame(Species = "new")), "known levels")
  expect_false(grepl("new.levels", conditionMessage(error), fixed = TRUE))
})
