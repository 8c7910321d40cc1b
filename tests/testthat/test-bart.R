field <- field_data()

test_that("the arguments start with BayesTree's, in its order", {
  expected <- paste(
    "x.train y.train x.test sigest sigdf sigquant k power base binaryOffset ntree ndpost nskip",
    "printevery keepevery keeptrainfits usequants numcut printcutoffs verbose"
  )
  expect_identical(paste(names(formals(bart.default))[1:20], collapse = " "), expected)
})

test_that("a call by position gives BayesTree's components", {
  set.seed(1)
  data <- friedman(100)
  x <- unname(data$x)
  fit <- bart(x, data$y, x[1:3, ], NA, 3, 0.9, 2, 2, 0.95, 0, 50, 90, 30, 100, 3, TRUE, FALSE, 100)
  expect_s3_class(fit, c("rustbart", "bart"), exact = TRUE)
  expect_identical(dim(fit$yhat.train), c(30L, 100L))
  expect_equal(fit$yhat.test, fit$yhat.train[, 1:3], tolerance = 1e-6)
  expect_equal(fit$yhat.train.mean, colMeans(fit$yhat.train))
  expect_equal(fit$yhat.test.mean, colMeans(fit$yhat.test))
  expect_vector(fit$sigma, double(), 30)
  expect_vector(fit$first.sigma, double(), 10)
  expect_identical(dimnames(fit$varcount), list(NULL, paste0("x", 1:10)))
  expect_equal(fit$sigest, summary(lm(data$y ~ x))$sigma)
  expect_identical(fit$y, data$y)
  expect_identical(fit$call[[1]], quote(bart))
  expect_gt(cor(fit$yhat.train.mean, data$f), 0.95)
})

test_that("a probit fit has no sigma, and its draws include binaryOffset", {
  fit <- quick_bart(field[1:3], field$y > 3, field[1:3], binaryOffset = 2, k = 1000)
  expect_false(any(startsWith(names(fit), "sigma")))
  expect_identical(fit$binaryOffset, 2)
  expect_equal(range(fit$yhat.train, fit$yhat.test), c(2, 2), tolerance = 0.01)
})

test_that("what is left out stays as a named NULL", {
  fit <- quick_bart(field[1:3], field$y, matrix(0, 0, 0), keeptrainfits = FALSE)
  expect_true(all(c("yhat.train", "yhat.test") %in% names(fit)))
  expect_null(fit$yhat.train)
  expect_null(fit$yhat.test)
  expect_equal(fit$yhat.train.mean, colMeans(quick_bart(y ~ ., field)$yhat.train))
})

test_that("draws above 1 GB are left out, with a message", {
  skip_on_cran()
  x <- seq_len(130000)
  expect_snapshot(fit <- remarks(quick_bart(x, x, x, ntree = 1, ndpost = 1000, nchain = 1)))
  expect_null(fit$yhat.train)
  expect_null(fit$yhat.test)
  expect_equal(fit$yhat.test.mean, fit$yhat.train.mean, tolerance = 1e-6)
  expect_identical(on_null_device(plot(fit)), fit)
})

test_that("without its trees, a fit has all but new predictions", {
  for (y in list(field$y, field$y > 3)) {
    full <- quick_bart(field[1:3], y, field[1:2, ])
    fit <- quick_bart(field[1:3], y, field[1:2, ], keeptrees = FALSE)
    expect_null(fit$trees)
    expect_identical(fit$yhat.test, full$yhat.test)
    expect_identical(fitted(fit), fitted(full))
    expect_refused(predict(fit, field), "`keeptrees = TRUE`")
  }
})

test_that("the number of draws does not depend on the chains", {
  shares <- function(...) tabulate(quick_bart(y ~ ., field, ...)$chain)
  expect_identical(shares(ndpost = 10), c(3L, 3L, 2L, 2L))
  expect_identical(shares(ndpost = 10, keepevery = 3), c(1L, 1L, 1L))
  expect_identical(shares(ndpost = 10, nchain = 1), 10L)
  fit <- quick_bart(y ~ ., field, ndpost = 1, nskip = 0, x.test = field[1, ])
  expect_identical(dim(fit$yhat.train), c(1L, 60L))
  expect_identical(dim(fit$yhat.test), c(1L, 1L))
  expect_identical(dim(fit$varcount), c(1L, 5L))
  expect_identical(fit$first.sigma, double())
  expect_true(all(is.finite(predict(fit, interval = "prediction"))))
})

test_that("`numcut` and `usequants` place the cuts", {
  cuts <- function(x, ...) {
    grid <- quick_bart(x, seq_len(NROW(x)), ...)$trees$grid
    replace(grid, "cuts", list(readBin(grid$cuts, "double", sum(grid$counts))))
  }
  expect_equal(cuts(c(0, 1, 10), usequants = FALSE, numcut = 4)$cuts, c(2, 4, 6, 8))
  expect_equal(cuts(c(0, 1, 10), usequants = TRUE)$cuts, c(0.5, 5.5))
  expect_equal(cuts(c(0, 1, 10))$cuts, c(0.5, 5.5))
  expect_identical(cuts(1:1000, numcut = 400)$counts, 400L)
  expect_identical(cuts(field[3:1], numcut = c(1, 4, 7))$counts, c(4L, 7L, 1L, 1L, 1L))
  expect_identical(cuts(field[3:1], numcut = c(4, 7, 1, 1, 1))$counts, c(4L, 7L, 1L, 1L, 1L))
  expect_output(bart(c(0, 1, 10), 1:3, ndpost = 1, printcutoffs = 1), "^Cuts of x1: 0.5$")
})

test_that("`k = NA` samples k", {
  expect_gt(sd(quick_bart(y ~ ., field, k = NA)$k), 0)
  expect_null(quick_bart(y ~ ., field)$k)
})

test_that("bart() works through do.call() and inside functions, and prints briefly", {
  plain <- quick_bart(y ~ ., field)
  inside <- function(model, rows) quick_bart(model, rows)
  settings <- list(ntree = 20, ndpost = 40, nskip = 20)
  calls <- list(list(y ~ ., field, na.action = na.omit), list(field[1:3], field$y))
  for (arguments in calls) {
    set.seed(1)
    fit <- do.call(bart, c(arguments, settings))
    expect_same_draws(fit, plain)
    expect_lt(sum(nchar(capture.output(fit))), 400)
  }
  expect_same_draws(inside(as.formula("y ~ ."), field), plain)
})

test_that("a factor of middling size is chosen five times as often as another column", {
  set.seed(1)
  x <- data.frame(
    a = runif(2000),
    b = factor(sample(20, 2000, TRUE)),
    c = factor(sample(2000) %% 80)
  )
  # Leaves this small leave the trees to their prior.
  fit <- bart(x, rnorm(2000), k = 1e4, ndpost = 200, nchain = 1, verbose = FALSE)
  expect_equal(unname(proportions(colSums(fit$varcount))), c(1, 5, 1) / 7, tolerance = 0.05)
})
