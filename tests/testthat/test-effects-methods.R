field <- field_data()

test_that("fitted values and residuals add up to the response", {
  fit <- quick_bart(y ~ ., field)
  expect_equal(fitted(fit), colMeans(fit$yhat.train), ignore_attr = "names")
  expect_equal(fitted(fit) + residuals(fit), field$y, ignore_attr = "names")
  expect_identical(sigma(fit), mean(fit$sigma))
  fit <- quick_bart(y > 3 ~ ., field)
  expect_equal(
    fitted(fit),
    colMeans(pnorm(fit$yhat.train)),
    tolerance = 1e-6,
    ignore_attr = "names"
  )
  expect_equal(fitted(fit) + residuals(fit), as.numeric(field$y > 3), ignore_attr = "names")
  expect_identical(sigma(fit), 1)
})

test_that("simulate() draws from the posterior predictive distribution", {
  weights <- rep(c(1, 25), 30)
  fit <- quick_bart(y ~ ., field, weights = weights, keeptrainfits = FALSE)
  y <- simulate(fit, 1000, seed = 1)
  expect_identical(names(y)[1:2], c("sim_1", "sim_2"))
  expect_equal(rowMeans(y), fitted(fit), tolerance = 0.02, ignore_attr = TRUE)
  variance <- predict(fit, se.fit = TRUE)$se.fit^2 + mean(fit$sigma^2) / weights
  expect_equal(apply(y, 1, var), variance, tolerance = 0.1, ignore_attr = TRUE)
})

test_that("simulate() keeps the form of a binary response", {
  for (y in list(field$y > 3, (field$y > 3) + 0, factor(field$y > 3, labels = c("b", "a")))) {
    simulated <- simulate(quick_bart(field[1:3], y))$sim_1
    expect_identical(attributes(simulated), attributes(y))
    expect_type(simulated, typeof(y))
    expect_gt(mean(simulated == y), 0.7)
  }
})

test_that("a seed repeats a simulation and leaves the stream alone", {
  fit <- quick_bart(y ~ ., field)
  before <- .Random.seed
  expect_identical(simulate(fit, seed = 3), simulate(fit, seed = 3))
  expect_identical(.Random.seed, before)
})

test_that("update() changes arguments, data and the formula", {
  fit <- bart(y ~ x + soil + offset(z), field, ntree = 5, ndpost = 8, weights = z)
  changed <- function(...) deparse1(update(fit, ..., evaluate = FALSE)$formula)
  expect_identical(changed(. ~ . + log(z) - x), "y ~ soil + log(z) + offset(z)")
  expect_identical(changed(exp(.) ~ . - offset(z)), "exp(y) ~ x + soil")
  expect_identical(changed("~ z"), "y ~ z")
  expect_identical(nobs(update(fit, data = field[1:20, ])), 20L)
  expect_identical(nobs(update(fit, subset = soil == "clay")), 20L)
  expect_null(update(fit, weights = NULL)$weights)
  expect_length(update(update(fit, ndpost = 12), ~ . - x)$sigma, 12)
  expect_length(update(bart(field$x, field$y, ntree = 5), ndpost = 12)$sigma, 12)
})

test_that("formula(), terms() and model.frame() agree with those of lm()", {
  data <- stats::setNames(field, c("x", "z", "soil type", "y"))
  formulas <- list(y ~ ., log(z) ~ poly(x, 2) + `soil type`, y ~ x + offset(log(z)))
  parts <- c("variables", "factors", "term.labels", "order", "offset", "response", "predvars")
  for (formula in formulas) {
    fit <- quick_bart(formula, data)
    linear <- lm(formula, data)
    expect_identical(deparse(formula(fit)), deparse(formula(linear)))
    expect_equal(attributes(terms(fit))[parts], attributes(terms(linear))[parts])
    frame <- model.frame(fit)
    expected <- model.frame(linear)
    expect_equal(model.response(frame), model.response(expected))
    expect_equal(model.offset(frame), model.offset(expected))
    expect_equal(frame[[2]], expected[[2]], ignore_attr = TRUE)
    expect_equal(model.frame(terms(fit), data[1:3, ]), expected[1:3, ], ignore_attr = TRUE)
  }
})

test_that("methods refuse what they cannot do", {
  fit <- quick_bart(field[1:3], field$y)
  expect_snapshot({
    refusal(formula(fit))
    refusal(update(fit, . ~ . - x))
    refusal(update(quick_bart(y ~ ., field), 50))
    refusal(fitted(fit, newdata = field))
    refusal(simulate(fit, 0))
    refusal(simulate(fit, seed = "a"))
  })
})

test_that("coef() and confint() give a linear term's slopes, or say what to use", {
  rows <- mixed_rows()
  plain <- quick_bart(y ~ a + b, rows)
  expect_refused(coef(plain), "bart_contrast")
  expect_refused(confint(plain), "bart_contrast")
  fit <- quick_bart(y ~ a + b, rows, linear = TRUE)
  ends <- quantile(coef(fit, draws = TRUE)[, "b"], c(0.1, 0.9), names = FALSE)
  expect_equal(confint(fit, "b", 0.8), rbind(b = c(`10 %` = ends[[1]], `90 %` = ends[[2]])))
  expect_refused(confint(fit, "c"), "names or positions")
  classes <- quick_bart(grade ~ a + b + y, rows, linear = TRUE, family = "multinomial")
  expect_equal(dim(confint(classes, 2)), c(1, 2, 3))
})

test_that("simulate() names its rows as lm()'s does", {
  for (action in c("na.omit", "na.exclude")) {
    fit <- quick_bart(Ozone ~ Wind, airquality, subset = Month > 5, na.action = action)
    linear <- lm(Ozone ~ Wind, airquality, subset = Month > 5, na.action = action)
    expect_identical(rownames(simulate(fit)), names(fitted(linear)))
  }
})
