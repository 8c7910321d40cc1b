rows <- mixed_rows()

# The changes in each draw at each of `rows`, as a variable takes each of some values in turn.
steps <- function(fit, rows, name, values) {
  # nolint next: object_usage_linter.
  at <- function(value) draws_with(fit, rows, setNames(list(value), name), type = "link")
  draws <- suppressMessages(lapply(values, at))
  unlist(Map(`-`, draws[-1], draws[-length(draws)]))
}

test_that("every draw obeys the constraints, against the data and at rows unlike any in them", {
  monotone <- c(a = 1, gap = -1, grade = -1, wet = 1, day = 1)
  new <- as.data.frame(lapply(rows, function(column) replace(sample(column), sample(120, 30), NA)))
  values <- list(
    a = c(-Inf, seq(1, 3, by = 0.1), 99),
    gap = seq(-3, 3, by = 0.3),
    grade = levels(rows$grade),
    wet = c(FALSE, TRUE),
    day = as.list(as.Date("2020-01-01") + 30 * (0:10))
  )
  for (response in list(rows$y, rows$y > 8)) {
    data <- replace(rows, "y", list(response))
    fit <- quick_bart(y ~ ., data, monotone = monotone, power = 0.5, nskip = 200, sparse = TRUE)
    fit <- bart_extend(fit, 40)
    for (name in names(monotone)) {
      found <- monotone[[name]] * steps(fit, new, name, values[[name]])
      expect_gte(min(found, na.rm = TRUE), 0)
      expect_true(name != "a" || max(found, na.rm = TRUE) > 0)
    }
  }
  expect_output(print(fit), "never falls in a, never rises in gap")
})

test_that("the constraint holds beside other terms, and in every family that takes it", {
  fits <- list(
    quick_bart(y ~ a + b + (b | site), rows, monotone = c(a = -1), linear = TRUE, variance = TRUE),
    quick_bart(y ~ a + b, rows, monotone = c(a = -1), family = "student"),
    quick_bart(y > 8 ~ a + b, rows, monotone = c(a = -1), family = "logit"),
    quick_bart(ordered(round(y / 4)) ~ a + b, rows, monotone = c(a = -1)),
    quick_bart(survival::Surv(exp(y), wet) ~ a + b, rows, monotone = c(a = -1), family = "aft")
  )
  for (fit in fits) {
    expect_lte(max(steps(fit, rows, "a", seq(1, 3, by = 0.25))), 0)
  }
})

test_that("a flat truth stays nearly flat, and a rise is found", {
  set.seed(1)
  x <- matrix(runif(1000), 200)
  noise <- rnorm(200)
  rise <- function(y) {
    fit <- quick_bart(x, y, monotone = c(x1 = 1), ntree = 200, nskip = 300, ndpost = 300)
    bart_contrast(fit, list(x1 = c(0.05, 0.95)))$estimate
  }
  # The standard error of a straight line's rise is 0.22.
  noise <- residuals(lm(noise ~ x[, 1]))
  expect_lt(rise(noise), 0.22)
  expect_equal(rise(3 * x[, 1] + noise), 2.7, tolerance = 0.15)
})

test_that("bad constraints are named", {
  refused <- function(words, monotone, formula = y ~ ., ...) {
    expect_error(bart(formula, rows, monotone = monotone, ...), words, fixed = TRUE)
  }
  refused("`soil` cannot be monotone", c(soil = 1))
  refused("`site` cannot be monotone", c(site = 1))
  refused("named vector", 1)
  refused("named vector", "a")
  refused("for `a` it is 2", c(a = 2))
  refused("for `b` it is NA", c(a = 1, b = NA))
  refused("`a` more than once", c(a = 1, a = -1))
  refused("Did you mean `gap`", c(gaps = 1))
  refused("Did you mean `log(a)`", c(a = 1), y ~ log(a))
  refused("`I(a * b)` in the formula", c(a = 1), y ~ a + I(a * b))
  refused("`offset(log(a))` in the formula", c(a = 1), y ~ a + offset(log(a)))
  refused("smooth", c(a = 1), smooth = TRUE)
})
