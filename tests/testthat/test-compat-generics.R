skip_if_not_installed("generics")

test_that("tidy() gives shares of splits, or coefficients", {
  fit <- awkward_fit()
  expect_named(generics::tidy(fit), c("term", "estimate"))
  expect_equal(
    as.list(generics::tidy(fit, conf.int = TRUE, conf.level = 0.8)),
    as.list(bart_importance(fit, 0.8))[1:4],
    ignore_attr = TRUE
  )
  ridge <- quick_linear(bayes_ridge, mpg ~ wt + hp, mtcars)
  table <- generics::tidy(ridge, conf.int = TRUE)
  expect_equal(setNames(table$estimate, table$term), coef(ridge))
  expect_equal(table$std.error, unname(sqrt(diag(vcov(ridge)))))
  expect_equal(cbind(table$conf.low, table$conf.high), unname(confint(ridge)))
})

test_that("glance() has one row for each kind of model", {
  fit <- awkward_fit(keeptrees = FALSE)
  row <- generics::glance(fit)
  expect_equal(row$rmse, sqrt(weighted.mean(na.omit(residuals(fit))^2, fit$weights)))
  expect_equal(
    unlist(row[-(1:2)]),
    c(sigma = sigma(fit), ntree = 20, nchain = 4, ndraws = 40, nobs = 37)
  )
  probit <- quick_bart(am ~ wt, mtcars)
  expect_equal(generics::glance(probit)$brier, mean(residuals(probit)^2))
  lasso <- quick_linear(bayes_lasso, mpg ~ wt, mtcars, lambda = 2)
  expect_equal(generics::glance(lasso)$lambda, 2)
})

test_that("augment() lines up with the rows that were fitted, or with all of the data", {
  data <- awkward_data()
  fit <- awkward_fit(keeptrainfits = FALSE)
  own <- generics::augment(fit)
  expect_named(own, c("x", "soil", "shift", "y", ".fitted", ".resid"))
  expect_equal(own$.resid, own$y - fitted(fit)[-c(2, 7)], ignore_attr = "names")
  expect_equal(generics::augment(awkward_fit(keeptrees = FALSE)), own)
  all <- generics::augment(fit, data, se_fit = TRUE, interval = "credible", conf.level = 0.8)
  expected <- predict(fit, interval = "credible", level = 0.8, se.fit = TRUE)
  expect_equal(cbind(all$.fitted, all$.lower, all$.upper), unname(expected$fit))
  expect_equal(all$.se.fit, expected$se.fit, ignore_attr = "names")
  expect_equal(all$.resid, residuals(fit), ignore_attr = "names")
  expect_equal(generics::augment(fit, data[-c(2, 7), ])$.fitted, own$.fitted)
  expect_refused(generics::augment(fit, data[40:1, ]), "in their order")
  expect_refused(generics::augment(fit, data[1:9, ]), "in their order")
})

test_that("augment() gives training rows their own weights, and new rows their offsets", {
  data <- awkward_data()
  fit <- awkward_fit()
  expect_equal(
    generics::augment(fit, data, interval = "prediction")$.upper,
    predict(fit, interval = "prediction", weights = fit$weights)[, "upr"],
    ignore_attr = "names"
  )
  new <- generics::augment(fit, newdata = data)
  expect_equal(new$.resid, data$y - predict(fit, data), ignore_attr = "names")
  expect_false(".resid" %in% names(generics::augment(fit, newdata = data[names(data) != "y"])))
})

test_that("augment() takes classes, unnamed matrices and a predictor called y", {
  data <- awkward_data()
  fit <- quick_bart(wet ~ x, data)
  expect_equal(
    generics::augment(fit, newdata = data)$.resid,
    (data$wet == "yes") - predict(fit, data),
    ignore_attr = "names"
  )
  x <- cbind(mtcars$wt, mtcars$hp)
  fit <- quick_linear(bayes_ridge, x, mtcars$mpg)
  expect_named(generics::augment(fit, newdata = x[1, , drop = FALSE]), c("x1", "x2", ".fitted"))
  expect_equal(generics::augment(fit, x)$.fitted, fitted(fit))
  own <- generics::augment(quick_bart(cbind(y = mtcars$wt), mtcars$mpg))
  expect_equal(as.list(own[1:2]), list(y = mtcars$wt, y.1 = mtcars$mpg))
})

test_that("broom's `exponentiate` and `type.predict` work", {
  ridge <- quick_linear(bayes_ridge, log(mpg) ~ wt, mtcars)
  table <- generics::tidy(ridge, conf.int = TRUE, exponentiate = TRUE)
  expect_equal(
    cbind(table$estimate, table$conf.low),
    unname(exp(cbind(coef(ridge), confint(ridge)[, 1])))
  )
  fit <- quick_bart(am ~ wt, mtcars)
  expect_refused(generics::tidy(fit, exponentiate = TRUE), "has none")
  link <- generics::augment(fit, type.predict = "link")
  expect_equal(unname(link$.fitted), unname(predict(fit, type = "link")))
  expect_equal(unname(link$.resid), unname(residuals(fit)))
})

test_that("the residuals of new rows take nothing from the training weights", {
  d <- data.frame(x = 1:9, y = rep(0:1, c(4, 5)), w = 1:9)
  fit <- quick_bart(y ~ x, d, weights = w)
  expect_no_warning(added <- generics::augment(fit, newdata = d[4:5, ]))
  expect_equal(added$.resid, unname(residuals(fit)[4:5]), tolerance = 1e-6)
})
