skip_on_cran()
skip_if_not_installed("emmeans")
skip_if_not_installed("coda")

grid_means <- function(...) summary(emmeans::emmeans(...), point.est = mean)[[2]]
soils <- data.frame(x = 0.5, soil = c("clay", "loam", "sand"))

test_that("means and contrasts come from the draws", {
  data <- field_data()
  fits <- list(quick_bart(y ~ log(x) + soil, data), quick_bart(data[c("x", "soil")], data$y))
  for (fit in fits) {
    means <- emmeans::emmeans(fit, "soil", at = list(x = 0.5))
    draws <- unname(predict(fit, soils, draws = TRUE))
    expect_equal(summary(means)$emmean, apply(draws, 2, median))
    change <- coda::HPDinterval(coda::mcmc(draws[, 1] - draws[, 2]))
    expect_equal(summary(pairs(means))$lower.HPD[[1]], change[[1]])
  }
})

test_that("a link and a transformed response are undone draw by draw", {
  data <- field_data()
  fit <- quick_bart(y > 3 ~ x + soil, data)
  found <- grid_means(fit, "soil", at = list(x = 0.5), regrid = "response")
  expect_equal(found, unname(predict(fit, soils)), tolerance = 1e-6)
  fit <- quick_bart(log(mpg) ~ factor(cyl), mtcars)
  draws <- predict(fit, data.frame(cyl = c(4, 6, 8)), draws = TRUE)
  expect_equal(grid_means(fit, "cyl", type = "response"), unname(colMeans(exp(draws))))
})

test_that("each kind of offset is added once", {
  data <- transform(field_data(), shift = 10 * z)
  fits <- list(
    quick_bart(y ~ x + soil + offset(shift), data),
    quick_bart(y ~ x + soil + offset(shift - z), data, offset = z),
    quick_bart(data[c("x", "soil")], data$y, offset = data$shift)
  )
  bare <- unname(predict(fits[[1]], soils, offset = 0))
  for (fit in fits) {
    found <- grid_means(fit, "soil", at = list(x = 0.5))
    expect_equal(found, bare + mean(data$shift), tolerance = 1e-5)
    expect_equal(
      grid_means(fit, "soil", at = list(x = 0.5), offset = 1),
      bare + 1,
      tolerance = 1e-5
    )
  }
})

test_that("a linear model's trend is its slope, and trees have none", {
  ridge <- quick_linear(bayes_ridge, mpg ~ wt + hp, mtcars)
  trend <- summary(emmeans::emtrends(ridge, ~1, "wt"), point.est = mean)
  expect_equal(trend$wt.trend, coef(ridge)[["wt"]])
  expect_error(emmeans::emtrends(quick_bart(mpg ~ wt, mtcars), ~1, "wt"), "no trend")
})

test_that("a linear model's grid has its coefficients, and counterfactuals are refused", {
  ridge <- quick_linear(bayes_ridge, y ~ x * soil, field_data())
  expect_equal(grid_means(ridge, "soil", at = list(x = 0.5)), unname(predict(ridge, soils)))
  expect_error(emmeans::emmeans(ridge, "soil", counterfactuals = "soil"), "does not carry")
})

test_that("cells count weights and trials as they do for glm()", {
  data <- transform(mtcars, cyl = factor(cyl), hp = replace(hp, 3, NA), w = carb - 1)
  cells <- function(fit) emmeans::ref_grid(fit)@grid$.wgt.
  total <- function(counts) as.vector(tapply(counts[-3], data$cyl[-3], sum))
  expect_equal(cells(short_fit(mpg ~ cyl + hp, data, weights = w)), total(data$w))
  expect_equal(cells(short_fit(am ~ cyl + hp, data, weights = w)), total(data$w))
  expect_equal(cells(short_fit(cbind(gear, w) ~ cyl + hp, data)), total(data$gear + data$w))
  expect_equal(cells(short_fit(mpg ~ cyl + hp, data)), total(rep(1, 32)))
})

test_that("a call that makes classes, counts or times is no transformation", {
  skip_if_not_installed("survival")
  data <- field_data()
  means <- function(fit) grid_means(fit, "soil", at = list(x = 0.5), type = "response")
  fits <- list(
    quick_bart(factor(y > 3) ~ x + soil, data),
    quick_bart(y > 3 ~ x + soil, data),
    quick_bart(round(abs(y)) ~ x + soil, data, family = "poisson")
  )
  for (fit in fits) {
    expect_equal(means(fit), unname(predict(fit, soils)), tolerance = 1e-6)
  }
  for (family in c("aft", "ph")) {
    fit <- quick_bart(survival::Surv(exp(y)) ~ x + soil, data, family = family)
    draws <- predict(fit, soils, type = "link", draws = TRUE)
    expect_equal(means(fit), unname(colMeans(exp(draws))))
  }
})

test_that("scale() is undone with the centre and the scale that it had", {
  data <- field_data()
  fit <- quick_bart(scale(y) ~ x + soil, data, subset = z > 1.2)
  found <- grid_means(fit, "soil", at = list(x = 0.5), type = "response")
  expect_equal(found, unname(mean(data$y) + sd(data$y) * predict(fit, soils)))
})

test_that("dates, times and durations are held at their means", {
  data <- field_data()
  days <- seq_len(nrow(data))
  clocks <- list(.Date(days), .POSIXct(days, "UTC"), as.difftime(days, units = "weeks"))
  for (when in clocks) {
    data$when <- when
    fit <- quick_bart(y ~ when + soil, data)
    new <- data.frame(when = rep(mean(when), 3), soil = soils$soil)
    expect_equal(grid_means(fit, "soil"), unname(predict(fit, new)))
  }
})
