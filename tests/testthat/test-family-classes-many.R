graded_data <- function(n = 400, cuts = c(-1, 0, 1.5)) {
  set.seed(2)
  x <- runif(n)
  data.frame(x, grade = cut(4 * (x - 0.5) + rnorm(n), c(-Inf, cuts, Inf), ordered_result = TRUE))
}

test_that("\"auto\" goes by the classes that occur", {
  expect_equal(expect_silent(quick_bart(Species ~ ., iris))$family, "multinomial")
  expect_equal(quick_bart(as.character(Species) ~ ., iris)$classes, levels(iris$Species))
  expect_equal(quick_bart(ordered(Species) ~ ., iris)$family, "ordinal")
  expect_equal(quick_bart(Species ~ ., iris[1:100, ])$family, "probit")
  expect_equal(quick_bart(ordered(Species) ~ ., iris[1:100, ])$family, "probit")
  expect_equal(quick_bart(factor(cyl) ~ wt, mtcars)$classes, c("4", "6", "8"))
})

test_that("text that is not classes is refused, unless the family is named", {
  x <- data.frame(x = 1:30)
  texts <- list(
    `numbers read as text` = c(1:29 / 2, "n/a"),
    `numbers read as text` = as.character(rep(1:3, 10)),
    `numbers read as text` = factor(c(1:29 / 2, "n/a")),
    `Empty text` = rep(c("yes", "no", ""), 10),
    `case or spaces` = rep(c("yes", "no", "Yes "), 10),
    identifier = paste0("row_id", 1:30)
  )
  for (j in seq_along(texts)) {
    expect_refused(quick_bart(x, texts[[j]]), names(texts)[[j]])
  }
  expect_length(quick_bart(x, texts[[4]], family = "multinomial")$classes, 3)
  expect_refused(quick_bart(x, addNA(rep(c("a", "b", "c", NA), length.out = 30))), "row 4")
  expect_refused(quick_bart(x, texts[[5]], family = "ordinal"), "order of its classes")
  expect_refused(quick_bart(x, c(1:29, 2.5), family = "ordinal"), "row 30 is 2.5")
  expect_refused(quick_bart(x, ordered(1:30 %% 3), weights = x$x / 2), "row 1 is 0.5")
  expect_refused(quick_bart(Species ~ ., iris, offset = Sepal.Width), "no `offset`")
})

test_that("the order of unordered classes changes nothing", {
  d <- graded_data(100)
  means <- function(levels) {
    y <- factor(d$grade, levels, ordered = FALSE)
    fitted(quick_bart(d["x"], y, k = 2, ndpost = 2000))[, levels(d$grade)]
  }
  forward <- means(levels(d$grade))
  expect_equal(unname(rowSums(forward)), rep(1, 100))
  expect_lt(max(abs(forward - means(rev(levels(d$grade))))), 0.04)
})

test_that("probabilities follow from the link and the cuts", {
  d <- graded_data()
  fit <- quick_bart(grade ~ x, d, ndpost = 200)
  cuts <- fit$parameters[, 1:3]
  expect_lt(max(abs(colMeans(cuts) - c(-1, 0, 1.5))), 0.25)
  link <- predict(fit, d[1, ], "link", draws = TRUE)
  below <- t(apply(predict(fit, d[1, ], draws = TRUE)[, 1, ], 1, cumsum))
  expect_equal(below[, 1:3], pnorm(cuts - c(link)), ignore_attr = TRUE)
  expect_equal(levels(predict(fit, d, "class")), levels(d$grade))
  expect_true(is.ordered(simulate(fit)$sim_1))

  fit <- quick_bart(Species ~ ., iris)
  link <- predict(fit, iris[71, ], "link", draws = TRUE)[, 1, ]
  expect_equal(rowSums(link), rep(0, 40))
  expect_equal(predict(fit, iris[71, ], draws = TRUE)[, 1, ], proportions(exp(link), 1))
})

test_that("densities and new responses agree with the probabilities", {
  skip_if_not_installed("rstantools")
  d <- transform(graded_data(), score = c(-1, 2, 5, 1e5)[grade])
  for (family in c("multinomial", "ordinal")) {
    fit <- quick_bart(score ~ x, d, family = family)
    own <- fitted(fit)[cbind(1:400, d$grade)]
    expect_equal(
      colMeans(exp(rstantools::log_lik(fit, d))),
      own,
      ignore_attr = TRUE,
      tolerance = 1e-6
    )
    shares <- proportions(table(unlist(simulate(fit, 40))))
    expect_equal(as.double(names(shares)), c(-1, 2, 5, 1e5))
    expect_lt(max(abs(shares - colMeans(fitted(fit)))), 0.02)
  }
})

test_that("a weight is that row so many times", {
  d <- transform(graded_data(30), count = c(0, 1, 2, 5, 200))
  for (family in c("multinomial", "ordinal")) {
    means <- function(...) {
      predict(quick_bart(grade ~ x, ..., family = family, k = 4, ndpost = 1000, nskip = 300), d)
    }
    expect_lt(mean(abs(means(d, weights = count) - means(d[rep(1:30, d$count), ]))), 0.015)
  }
})

test_that("a class of one row fits, also in a fold that lacks it", {
  d <- graded_data(60)
  d$grade <- ordered(replace(as.integer(d$grade), 7, 9), 1:10)
  for (family in c("multinomial", "ordinal")) {
    set.seed(1)
    tuned <- bart_cv(grade ~ x, d, list(k = 2), 3, family = family, ntree = 10, verbose = FALSE)
    expect_lt(tuned$results$loss, log(5))
    expect_lte(max(apply(table(tuned$folds, d$grade), 2, \(n) diff(range(n)))), 1)
    expect_equal(colnames(fitted(tuned)), c("1", "2", "3", "4", "9"))
    expect_lt(mean(fitted(tuned)[, "9"]), 0.06)
  }
})

test_that("calibration bins keep every trial, and equal chances together", {
  bins <- calibration_bins(rep(c(0.1, 0.5, 0.9), 100), rep(c(0, 1, 2), 100), rep(2, 300))
  expect_equal(bins, list(c(0.1, 0.5, 0.9), c(0, 100, 200), rep(200, 3)), ignore_attr = TRUE)
  expect_silent(on_null_device(plot(quick_bart(factor(carb + gear) ~ wt, mtcars))))
})
