picks_student <- function(x, y, ...) suppressMessages(claim_wild(new_training(x, y, ...)))

test_that("a wild response is named, and changes the fit little however wild it is", {
  set.seed(1)
  d <- friedman(500, 5)
  clean <- error_of(fitted(quick_bart(d$x, d$y, ntree = 50, nskip = 200, ndpost = 200)), d$f)
  for (value in c(-999, 1e12, -1e300)) {
    y <- replace(d$y, 17, value)
    expect_message(
      fit <- quick_bart(d$x, y, ntree = 50, nskip = 200, ndpost = 200),
      "row 17 .*family = \"gaussian\""
    )
    expect_equal(colnames(fit$parameters), c("sigma", "df"))
    expect_lt(error_of(fitted(fit), d$f), 1.25 * clean)
    expect_equal(predict(fit, d$x), fitted(fit), tolerance = 1e-6)
  }
  y <- replace(d$y, 17, -999)
  expect_equal(expect_silent(quick_bart(d$x, y, family = "gaussian"))$family, "gaussian")
})

test_that("the message gives the rows of the data", {
  d <- transform(airquality, Ozone = replace(Ozone, c(40, 120), c(9999, -9999)))
  expect_message(quick_bart(Ozone ~ ., d), "rows 40 (9999) and 120 (-9999)", fixed = TRUE)
})

test_that("skewed, heavy-tailed, discrete and mostly zero responses are left alone", {
  set.seed(1)
  makers <- list(
    rnorm,
    rexp,
    \(n) rlnorm(n, sdlog = 2),
    \(n) rlnorm(n) * rbinom(n, 1, 0.6),
    \(n) rlnorm(n, sdlog = 1.5) * rbinom(n, 1, 0.1),
    \(n) rpois(n, 2),
    \(n) rt(n, 4)
  )
  for (make in makers) {
    for (n in c(30, 500)) {
      expect_lte(sum(replicate(40, picks_student(runif(n), make(n)))), 1)
    }
  }
  costs <- c(1e12, rlnorm(100), numeric(200))
  expect_message(expect_false(claim_wild(new_training(runif(301), costs))), "stay normal")
})

test_that("a subgroup that the predictors set apart is kept", {
  set.seed(1)
  x <- data.frame(matrix(runif(5000), 1000), site = sample(letters, 1000, TRUE))
  x$site[1:3] <- "rare"
  x$X5[4:7] <- NA
  y <- rnorm(1000)
  groups <- with(x, list(site == "rare", is.na(X5), X1 > 0.994, X1 < 0.08 & X2 > 0.92, X1 > 0.9))
  for (group in groups) {
    expect_false(picks_student(x, y + 100 * group))
    expect_true(picks_student(x, replace(y + 100 * group, 500, -9999)))
  }
  expect_true(picks_student(x, replace(y, c(100, 200, 300), 100)))
  expect_false(picks_student(x, y + 100 * (1:1000 == 9), offset = 100 * (1:1000 == 9)))
  expect_false(picks_student(x, replace(y, 9, 100), weights = replace(rep(1, 1000), 9, 1e-4)))
})

test_that("a far subgroup is fitted beside a wild value", {
  set.seed(1)
  x <- data.frame(x = runif(1000), flag = 1:1000 <= 8)
  y <- replace(x$x + 50 * x$flag + rnorm(1000), 500, -9999)
  fit <- suppressMessages(quick_bart(x, y, ntree = 200, nskip = 200))
  expect_lt(max(abs(fitted(fit)[1:8] - 50.5)), 3)
})

test_that("df is learned, and the distribution is Student's", {
  skip_if_not_installed("rstantools")
  set.seed(1)
  x <- runif(2000)
  y <- 3 * x + rt(2000, 4) / 2
  fit <- quick_bart(x, y, family = "student", ndpost = 200)
  expect_equal(colMeans(fit$parameters), c(sigma = 0.5, df = 4), tolerance = 0.15)
  f <- fit$yhat.train[, 1]
  df <- fit$parameters[, "df"]
  density <- dt((y[[1]] - f) / fit$sigma, df, log = TRUE) - log(fit$sigma)
  expect_equal(rstantools::log_lik(fit)[, 1], density)
  for (p in c(0.001, 0.5, 0.9)) {
    end <- c(predict(fit, x[[1]], "quantile", probs = p))
    expect_equal(mean(pt((end - f) / fit$sigma, df)), p, tolerance = 1e-5)
  }
  expect_equal(predict(fit, 0.5, "sd"), mean(fit$sigma * sqrt(df / (df - 2))))
})

test_that("only bart() and bart_cv() pick Student-t errors, and once", {
  d <- transform(model_rows(), y = replace(y, 3, -999))
  run <- list(ntree = 10, ndpost = 20, nskip = 20, verbose = FALSE)
  said <- capture_messages(tuned <- do.call(bart_cv, c(list(y ~ x, d, list(k = 1:2)), run)))
  expect_length(said, 1)
  expect_equal(tuned$fit$family, "student")
  expect_equal(do.call(bart_causal, c(list(y ~ x, d, "wet"), run))$family, "gaussian")
  expect_silent(bart_sampler(d["x"], d$y))
})
