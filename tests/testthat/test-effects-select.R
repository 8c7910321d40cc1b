quick_select <- function(..., nperm = 19, seed = 1) {
  set.seed(seed)
  bart_select(..., nperm = nperm, ndpost = 40, nskip = 40, nchain = 1, verbose = FALSE)
}

rows <- mixed_rows()

test_that("numbers, flags and factors that matter are selected, and noise is not", {
  set.seed(1)
  data <- data.frame(
    a = runif(300),
    flag = runif(300) > 0.5,
    soil = gl(4, 1, 300),
    noise = runif(300)
  )
  data$site <- factor(sample(40, 300, TRUE))
  data$y <- 4 * data$a + 2 * data$flag + 2 * (data$soil == "2") + rnorm(300, sd = 0.5)
  chosen <- quick_select(y ~ ., data)
  expect_named(chosen, c("variable", "selected", "statistic", "threshold", "p.value"))
  expect_setequal(chosen$variable[chosen$selected], c("a", "flag", "soil"))
  expect_identical(chosen$selected, chosen$p.value <= 0.05)
  expect_equal(chosen$statistic[chosen$variable == "flag"], 1, tolerance = 0.1)
  expect_silent(on_null_device(plot(chosen, main = "Chosen")))
})

test_that("on pure noise, the least p-value is uniform", {
  least <- vapply(
    1:60,
    function(seed) {
      set.seed(seed)
      x <- data.frame(a = runif(40), b = rexp(40), soil = gl(8, 5))
      min(quick_select(x, rexp(40), alpha = 0.25, nperm = 3, seed = seed + 100)$p.value)
    },
    0
  )
  expect_gt(chisq.test(table(factor(least, 1:4 / 4)))$p.value, 0.001)
})

test_that("formulas, matrices and threads give one result, and rows of no weight have no part", {
  chosen <- quick_select(y ~ a + b, rows, nthread = 1)
  expect_identical(quick_select(as.matrix(rows[c("a", "b")]), rows$y, nthread = 2), chosen)
  padded <- rbind(rows, transform(rows[1:9, ], y = 100))
  padded$w <- c(rows$time, numeric(9))
  expect_equal(
    quick_select(y ~ a + b, padded, weights = w),
    quick_select(y ~ a + b, rows, weights = time)
  )
})

test_that("an offset moves with its response", {
  set.seed(1)
  data <- data.frame(a = runif(200), b = runif(200), known = rnorm(200, sd = 50))
  data$y <- data$known + 3 * data$a + rnorm(200)
  chosen <- quick_select(y ~ a + b + offset(known), data)
  expect_identical(chosen$variable[chosen$selected], "a")
})

test_that("what cannot be tested is refused", {
  expect_refused(quick_select(y ~ a + (1 | site), rows), "group terms")
  expect_refused(quick_select(y ~ a, rows, sparse = TRUE), "pure noise")
  expect_refused(quick_select(y ~ a, rows, alpha = 0.01), "at least 99")
  expect_refused(quick_select(y ~ a, rows, alpha = 1e-9), "too many")
  expect_refused(quick_select(y ~ a, rows, alpha = 2), "alpha")
  expect_refused(quick_select(y ~ a, rows, keeptrees = FALSE), "keeps no fit")
  expect_refused(quick_select(y ~ a, rows, ntre = 5), "ntree")
})
