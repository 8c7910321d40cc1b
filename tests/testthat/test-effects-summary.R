rows <- mixed_rows()

test_that("the figures are those of the fit", {
  fit <- quick_bart(y ~ a + b + soil, rows, weights = time * (b > 0.1), ndpost = 80)
  result <- summary(fit)
  weights <- fit$weights
  squares <- weighted.mean(residuals(fit)^2, weights)
  spread <- weighted.mean((rows$y - weighted.mean(rows$y, weights))^2, weights)
  expect_equal(unname(result$in.sample), c(sqrt(squares), 1 - squares / spread))
  nodes <- bart_trees(fit)
  sizes <- tapply(is.na(nodes$left), nodes[c("draw", "tree")], sum)
  expect_equal(unname(result$leaves), tabulate(sizes) / length(sizes))
  expect_true(all(result$acceptance > 0 & result$acceptance < 1))
  sigma <- matrix(fit$sigma, ncol = 4)
  expect_equal(result$diagnostics$rhat[[1]], posterior::rhat(sigma))
  expect_equal(result$diagnostics$error[[1]], 1 / sqrt(posterior::ess_bulk(sigma)))
  expect_output(print(result), "In-sample fit.*Share of splits.*median of 20 rows")
})

test_that("probit is summarised, with or without its draws and trees", {
  summarise <- function(...) summary(quick_bart(y > 8 ~ a + b, rows, ndpost = 80, ...))
  full <- summarise()
  fitted <- fitted(quick_bart(y > 8 ~ a + b, rows, ndpost = 80))
  expect_equal(full$in.sample[["accuracy"]], mean((fitted > 0.5) == (rows$y > 8)))
  expect_equal(summarise(keeptrainfits = FALSE)$diagnostics, full$diagnostics, tolerance = 1e-3)
  bare <- summarise(keeptrainfits = FALSE, keeptrees = FALSE)
  expect_equal(bare$in.sample, full$in.sample)
  expect_identical(bare$diagnostics$variable, c("mean_f", "k"))
  expect_output(print(bare), "mean_f")
})

test_that("one draw is too few to judge", {
  result <- summary(quick_bart(y ~ a, rows, ndpost = 1))
  expect_output(print(result), "too few draws.*bart_extend\\(fit, ndpost = 1000\\)")
})

test_that("the advice follows the stated threshold", {
  fit <- quick_bart(y ~ a, rows, ndpost = 100, nskip = 100)
  advise <- function(sigma, f) {
    advise_length(
      fit,
      data.frame(variable = c("sigma", "f[1]", "f[2]", "f[3]"), error = c(sigma, 0, f, 1))
    )
  }
  expect_match(advise(0.1, 0.25)$advice, "^The run is long enough")
  expect_identical(advise(0.1, 0.4)$ndpost, 300)
  expect_identical(advise(0.1, 0.4)$advice[[2]], "  fit <- bart_extend(fit, ndpost = 300)")
  expect_identical(advise(0.4, 0.1)$ndpost, 0)
  expect_match(advise(0.4, 0.1)$advice[[2]], "^If sigma itself")
  fit$settings$keeptrees <- FALSE
  expect_identical(advise(0.1, 0.4)$advice[[2]], "  fit <- update(fit, ndpost = 400)")
})

test_that("a run without burn-in is told to discard its draws, and a default run passes", {
  set.seed(1)
  data <- friedman(300)
  hasty <- summary(quick_bart(data$x, data$y, nskip = 0, ndpost = 200))
  expect_match(hasty$advice[[2]], "discard = TRUE")
  expect_identical(summary(bart(data$x, data$y, verbose = FALSE))$ndpost, 0)
})
