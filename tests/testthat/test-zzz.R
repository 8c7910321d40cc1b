test_that("loading rustbart prints nothing and loads no other package", {
  found <- in_new_session(function() {
    before <- loadedNamespaces()
    said <- capture.output(printed <- capture.output(library(rustbart)), type = "message")
    list(output = c(said, printed), loaded = setdiff(loadedNamespaces(), before))
  })
  expect_identical(found, list(output = character(), loaded = "rustbart"))
})

test_that("a plain fit and its predictions load neither rlang nor cli", {
  loaded <- in_new_session(function() {
    fit <- rustbart::bart(mpg ~ wt, mtcars, ntree = 2, ndpost = 4, verbose = FALSE)
    predict(fit, mtcars)
    loadedNamespaces()
  })
  expect_false(any(c("rlang", "cli") %in% loaded))
})
