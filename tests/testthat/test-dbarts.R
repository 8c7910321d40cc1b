# dbarts also calls its fits "bart". Returns what each package's fit gives, by every shared method.
use_both <- function(packages) {
  for (package in packages) {
    suppressMessages(library(package, character.only = TRUE))
  }
  grDevices::pdf(NULL)
  script <- quote({
    x <- as.matrix(mtcars[c("wt", "hp")])
    set.seed(1)
    ours <- rustbart::bart(x, mtcars$mpg, ntree = 10, ndpost = 20)
    theirs <- dbarts::bart(
      x,
      mtcars$mpg,
      ntree = 10,
      ndpost = 20,
      keeptrees = TRUE,
      verbose = FALSE
    )
    use <- function(fit) {
      plot(fit)
      rustbart::plot.bart(fit)
      list(
        predict = predict(fit, x),
        exported = rustbart::predict.bart(fit, x),
        fitted = fitted(fit),
        residuals = residuals(fit),
        print = utils::capture.output(fit)
      )
    }
    list(ours = use(ours), theirs = use(theirs), updated = class(update(ours, ntree = 5)))
  })
  eval(script, globalenv())
}

test_that("both packages' fits work, whichever is loaded first", {
  skip_if(system.file(package = "dbarts") == "")
  first <- in_new_session(use_both, c("rustbart", "dbarts"))
  expect_identical(in_new_session(use_both, c("dbarts", "rustbart")), first)
  expect_length(first$ours$predict, 32)
  expect_identical(dim(first$theirs$predict), c(20L, 32L))
  expect_identical(first$updated, c("rustbart", "bart"))
  for (results in first[1:2]) {
    expect_identical(results$exported, results$predict)
    expect_equal(results$fitted + results$residuals, mtcars$mpg, ignore_attr = TRUE)
  }
})
