local_cluster <- function(frame = parent.frame()) {
  testthat::skip_on_cran()
  testthat::skip_if_not_installed("future", "1.49.0")
  previous <- future::plan("multisession", workers = 2)
  withr::defer(future::plan(previous), frame)
}

test_that("a cluster gives the draws of local threads", {
  run <- function() {
    fit <- quick_bart(Ozone ~ ., airquality, nchain = 3, sparse = TRUE)
    binary <- quick_bart(am ~ wt + offset(qsec / 20), mtcars)
    tuned <- bart_cv(mpg ~ ., mtcars, grid = list(ntree = 2:3), ndpost = 20, verbose = FALSE)
    parts <- c("yhat.train", "yhat.train.mean", "varcount", "trees", "chains")
    list(fit[parts], binary[parts], bart_extend(fit, 30)[parts], tuned$results, runif(1))
  }
  local <- run()
  local_cluster()
  expect_true(has_cluster())
  expect_identical(run(), local)
})

test_that("a worker that dies gives a clear error", {
  skip_on_os("windows")
  local_cluster()
  pid <- future::value(future::future(Sys.getpid()))
  system(sprintf("(sleep 2; kill -9 %d)", pid), wait = FALSE)
  expect_error(
    bart(mpg ~ ., mtcars, ndpost = 1e7, keepevery = 1e5, verbose = FALSE),
    "worker .* failed or died",
    class = "rustbart_error"
  )
})
