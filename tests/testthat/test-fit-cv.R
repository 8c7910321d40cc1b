quick_cv <- function(..., seed = 1) {
  set.seed(seed)
  bart_cv(..., ndpost = 40, nskip = 30, verbose = FALSE)
}

test_that("the best setting is found, refitted and used by the methods", {
  set.seed(1)
  data <- friedman(150)
  tuned <- quick_cv(data$x, data$y, grid = list(ntree = c(1, 30), k = c(2, 100)))
  expect_equal(as.list(tuned$best), list(ntree = 30, k = 2))
  expect_equal(tuned$fit$settings$ntree, 30)
  expect_true(all(tuned$results$se > 0 & tuned$results$coverage > 0.75))
  expect_identical(predict(tuned, data$x[1:3, ]), predict(tuned$fit, data$x[1:3, ]))
  expect_output(print(tuned), "4 settings, 5 folds")
})

test_that("a fold's scores are those of a fit that never saw its rows", {
  set.seed(2)
  data <- data.frame(a = c(50, runif(59)), b = c(NA, rnorm(59)), g = rep(c("u", "v", "w"), 20))
  data$y <- c(25, rnorm(59))
  data$w <- runif(60)
  data$site <- rep(c("north", "south"), each = 30)
  formula <- y ~ poly(a, 2) + b + g + offset(a / 2)
  tuned <- quick_cv(formula, data, grid = list(ntree = 10), folds = site, weights = w, level = 0.8)

  set.seed(1)
  by_hand <- lapply(split(data, data$site), function(test) {
    train <- data[data$site != test$site[[1]], ]
    fit <- bart(formula, train, weights = w, ntree = 10, ndpost = 40, nskip = 30)
    suppressMessages(predict(fit, test, interval = "prediction", level = 0.8))
  })
  by_hand <- as.data.frame(do.call(rbind, by_hand))
  expect_equal(tuned$results$loss, sqrt(weighted.mean((data$y - by_hand$fit)^2, data$w)))
  expect_equal(tuned$results$coverage, mean(by_hand$lwr <= data$y & data$y <= by_hand$upr))
})

test_that("a binary response gets stratified folds and log loss", {
  set.seed(3)
  x <- matrix(runif(200), 100)
  y <- rank(x[, 1]) > 90
  tuned <- quick_cv(x, y, grid = list(k = c(1, NA)), ntree = 10)
  expect_equal(as.vector(table(tuned$folds[y])), rep(2, 5))
  expect_lt(max(tuned$results$loss), -(0.1 * log(0.1) + 0.9 * log(0.9)))
})

test_that("the family is settled before the folds", {
  y <- c(1.4, rep(0:1, 15))
  tuned <- quick_cv(seq_along(y), y, grid = list(ntree = 2))
  expect_false(is.na(tuned$results$coverage))
})

test_that("folds follow the rows that a formula keeps", {
  tuned <- bart_cv(Ozone ~ Wind, airquality, grid = list(ntree = 2), folds = Month)
  expect_equal(tuned$folds, airquality$Month[!is.na(airquality$Ozone)])
  expect_equal(update(tuned$fit, nskip = 0)$settings$ntree, 2)
})

test_that("threads do not change the result", {
  run <- function(nthread) quick_cv(mpg ~ ., mtcars, grid = list(ntree = 3:4), nthread = nthread)
  expect_identical(run(1)$results, run(2)$results)
})

test_that("bad grids and folds are named", {
  expect_snapshot({
    refusal(bart_cv(mpg ~ ., mtcars, grid = list(trees = 5)))
    refusal(bart_cv(mpg ~ ., mtcars, grid = list(k = c(1, -1))))
    refusal(bart_cv(mpg ~ ., mtcars, grid = list(k = 1), k = 2))
    refusal(bart_cv(mpg ~ ., mtcars, folds = 100))
    refusal(bart_cv(mpg ~ ., mtcars, folds = 1:3))
    refusal(bart_cv(mpg ~ ., mtcars, folds = rep(1, 32)))
    refusal(bart_cv(mpg ~ ., mtcars, ntrees = 5))
  })
})

test_that("the units of the response and the weights do not change the ranking", {
  run <- function(unit, weight = 1) {
    y <- mtcars$mpg * unit
    quick_cv(mtcars$wt, y, list(ntree = c(1, 9)), weights = rep(weight, 32))$results
  }
  plain <- run(1)
  for (unit in 2^c(-700, 700)) {
    expect_equal(run(unit)[c("loss", "se")] / unit, plain[c("loss", "se")])
  }
  expect_equal(run(1, 2^1020), plain)
})

test_that("a level that only one fold holds is no obstacle", {
  x <- data.frame(wt = mtcars$wt, kind = c("rare", rep("a", 15), rep("b", 16)))
  run <- function(...) quick_cv(x, mtcars$mpg, list(ntree = 3), ...)$results
  expect_message(same <- run(numcut = 5), "levels of `kind` occur in only one fold")
  expect_identical(suppressMessages(run(numcut = c(5, 1, 1, 1))), same)
})

test_that("test rows are read as bart() reads them, before the search", {
  tuned <- quick_cv(mpg ~ wt, mtcars, list(ntree = 2), x.test = matrix(0, 0, 0))
  expect_null(tuned$fit$yhat.test)
  expect_refused(quick_cv(mpg ~ wt, mtcars, offset.test = 1), "without `x.test`")
})

test_that("fitted values and residuals are the refit's", {
  tuned <- quick_cv(Ozone ~ Wind, airquality, list(ntree = 2), na.action = na.exclude)
  expect_identical(fitted(tuned), fitted(tuned$fit))
  expect_equal(residuals(tuned), airquality$Ozone - fitted(tuned))
  expect_refused(bart_extend(tuned), "Use its component fit")
})

test_that("a search in which nothing varies can be plotted", {
  tuned <- quick_cv(
    am ~ wt,
    mtcars,
    k = 2,
    ntree = 2,
    power = 2,
    base = 0.95,
    sparse = FALSE,
    smooth = FALSE,
    linear = FALSE
  )
  expect_equal(dim(tuned$best), 1:0)
  expect_silent(on_null_device(plot(tuned)))
})

test_that("what only a fold or a grid row reveals is named", {
  expect_refused(
    quick_cv(1:20, c(5, rep(0, 19))),
    "Outside the fold that holds row 1: The response is constant"
  )
  expect_refused(quick_cv(mpg ~ wt, mtcars, list(sigest = c(1, 1e200))), "units of the response")
  expect_refused(quick_cv(mpg ~ wt, mtcars, list(k = 1, k = 2)), "more than once")
  expect_refused(quick_cv(mpg ~ wt, mtcars, grids = 1), "Did you mean `grid`?")
})

test_that("nothing made from all rows reaches a fold, and the folds are no predictor", {
  cars <- transform(mtcars[c("mpg", "wt", "cyl")], fold = 1:4)
  run <- function(...) quick_cv(..., grid = list(ntree = 2))
  expect_refused(run(mpg ~ wt, cars, offset = ave(mpg, cyl)), "ave(mpg, cyl)")
  expect_refused(run(mpg ~ wt, cars, offset = ave(cars$mpg, cars$cyl)), "would leak")
  expect_refused(run(mpg ~ wt + offset(scale(cyl)), cars), "scale(cyl)")
  expect_refused(run(mpg ~ wt, cars, weights = 1 / ave(mpg, cyl, FUN = var)), "would leak")
  expect_s3_class(run(mpg ~ wt, cars, offset = log(cyl), weights = wt / mean(wt)), "bart_cv")
  for (tuned in list(run(mpg ~ ., cars, folds = fold), run(mpg ~ ., cars, folds = cars$fold))) {
    expect_identical(colnames(tuned$fit$varcount), c("wt", "cyl"))
  }
  tuned <- bart_cv(mpg ~ ., cars, list(ntree = 2), folds = factor(fold))
  expect_identical(colnames(update(tuned$fit)$varcount), c("wt", "cyl"))
})

test_that("a table of counts is scored as its expanded rows are", {
  cells <- as.data.frame(Titanic)
  grid <- list(ntree = 20)
  set.seed(1)
  counted <- quick_cv(Survived ~ Class + Sex + Age, cells, grid, weights = Freq)
  expanded <- quick_cv(Survived ~ Class + Sex + Age, cells[rep(1:32, cells$Freq), ], grid)
  expect_equal(rowSums(counted$folds), cells$Freq)
  # Other folds of the expanded rows move the loss by about 0.0005.
  expect_lt(abs(counted$results$loss - expanded$results$loss), 0.003)
  expect_output(print(counted), "5 folds")
})

test_that("shares with their trials have the loss of their successes and failures", {
  set.seed(1)
  d <- data.frame(x = runif(20), trials = sample(5:30, 20))
  d$k <- rbinom(20, d$trials, d$x)
  search <- function(...) {
    set.seed(2)
    grid <- data.frame(k = 2:3)
    bart_cv(..., grid = grid, folds = 2, ntree = 5, ndpost = 20, nskip = 20, nthread = 1)$results
  }
  expect_equal(
    search(k / trials ~ x, d, weights = trials, family = "logit"),
    search(cbind(k, trials - k) ~ x, d)
  )
})

test_that("a quoted column for the folds gets a hint", {
  expect_error(bart_cv(mpg ~ wt, mtcars, folds = "cyl"), "without quotes")
})
