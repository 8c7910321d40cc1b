test_that("extending keeps the old draws and adds new ones to each chain", {
  fit <- quick_bart(mpg ~ ., mtcars, x.test = mtcars[1:2, ], k = NA, sparse = TRUE)
  longer <- bart_extend(fit, 80)
  old <- sequence(rep(10, 4), from = seq(1, 120, by = 30))
  expect_equal(longer$chain, rep(1:4, each = 30))
  expect_identical(longer$yhat.train[old, ], fit$yhat.train)
  expect_identical(longer$sigma[old], fit$sigma)
  expect_identical(longer$k[old], fit$k)
  expect_identical(longer$varcount[old, ], fit$varcount)
  expect_equal(longer$yhat.train.mean, colMeans(longer$yhat.train))
  expect_identical(longer$yhat.test, longer$yhat.train[, 1:2])
  expect_equal(dim(bart_extend(longer, 4)$yhat.train), c(124, 32))
})

test_that("the chains go on from where they were, also after saving", {
  set.seed(1)
  data <- friedman(500)
  x <- data.frame(data$x, group = factor(sample(30, 500, TRUE)))
  x$x1[1:20] <- NA
  fit <- quick_bart(x, data$y, nskip = 300, weights = rep(0:4, 100))
  saveRDS(fit, path <- withr::local_tempfile())
  set.seed(2)
  next_sweep <- bart_extend(readRDS(path), 4, discard = TRUE)
  fresh <- quick_bart(x, data$y, nskip = 0, ndpost = 4, weights = rep(0:4, 100))
  expect_lt(max(next_sweep$sigma), 1.2 * max(fit$sigma))
  expect_gt(min(fresh$sigma), 1.5 * max(fit$sigma))
  set.seed(2)
  expect_identical(bart_extend(fit, 4, discard = TRUE)$yhat.train, next_sweep$yhat.train)
})

test_that("discarded draws become burn-in", {
  fit <- quick_bart(am ~ wt, mtcars)
  later <- bart_extend(fit, 60, discard = TRUE, keepevery = 3)
  expect_equal(later$settings$nskip, 60)
  expect_identical(later$yhat.train, predict(later, type = "link", draws = TRUE))
  expect_equal(nrow(later$yhat.train), 20)
  withr::local_pdf(NULL)
  expect_silent(plot(later))
})

test_that("added chains run as long as the others, which stay as they were", {
  fit <- quick_bart(mpg ~ ., mtcars)
  wider <- bart_extend(fit, nchain = 2)
  expect_equal(wider$chain, rep(1:6, each = 10))
  expect_identical(wider$yhat.train[1:40, ], fit$yhat.train)
  expect_equal(wider$yhat.train.mean, colMeans(wider$yhat.train))
  expect_output(print(wider), "60 draws from 6 chains, each of 40 sweeps after 20 of burn-in")
  expect_equal(bart_extend(wider, 40)$chain, rep(1:6, each = 20))
  both <- bart_extend(fit, 40, discard = TRUE, nskip = 100, nchain = 1)
  expect_output(print(both), "50 draws from 5 chains, each of 40 sweeps after 160 of burn-in")
  expect_identical(both$yhat.train, predict(both, type = "link", draws = TRUE))
  expect_refused(bart_extend(fit, nskip = 5), "`nskip` can change only")
})

test_that("thinning keeps the size of a fit, and its draws evenly spaced", {
  fit <- quick_bart(mpg ~ ., transform(mtcars, id = factor(1:16)), k = NA)
  longer <- bart_extend(fit, 40, ndraws = 40)
  expect_equal(longer$chain, fit$chain)
  expect_identical(longer$yhat.train[1:5, ], fit$yhat.train[c(2, 4, 6, 8, 10), ])
  expect_identical(longer$parameters[1:5, ], fit$parameters[c(2, 4, 6, 8, 10), ])
  expect_length(bart_extend(longer, 80)$chain, 80)
  expect_equal(bart_extend(longer, nchain = 4, ndraws = 40)$chain, rep(1:8, each = 5))
  expect_length(bart_extend(longer, 4000, ndraws = 8)$chain, 8)
})

test_that("a fit that cannot be extended says why", {
  fit <- quick_bart(mpg ~ wt, mtcars)
  damaged <- fit
  damaged$trees$segments[[1]][[1]]$splits[[4]] <- 1L
  expect_snapshot({
    refusal(bart_extend(fit, 2))
    refusal(bart_extend(fit, 100, keepevery = 2))
    refusal(bart_extend(quick_bart(mpg ~ wt, mtcars, keeptrees = FALSE), 100))
    refusal(bart_extend(damaged, 100))
    refusal(bart_extend(1, 100))
  })
})

test_that("an edited fit and a misspelt argument are refused", {
  fit <- quick_bart(mpg ~ wt, mtcars)
  expect_refused(bart_extend(fit, 8, dicsard = TRUE), "Did you mean `discard`?")
  fit$chain <- fit$chain[-1]
  expect_refused(bart_extend(fit, 8), "has been edited")
})

test_that("new draws never join old ones of other data", {
  fit <- quick_bart(mpg ~ wt + offset(am), mtcars, weights = gear)
  for (name in c("y", "weights", "offset")) {
    for (changed in list(4 * fit[[name]], rev(fit[[name]]))) {
      expect_refused(bart_extend(replace(fit, name, list(changed)), 8), "has been edited")
    }
  }
})

test_that("new draws never join old ones on another scale", {
  fit <- quick_bart(mpg ~ wt, mtcars)
  fit$learned$range <- 4 * fit$learned$range
  expect_refused(bart_extend(fit, 8), "on another scale")
})
