test_that("loading rustbart prints nothing and loads no other package", {
  found <- in_new_session(function() {
    before <- loadedNamespaces()
    said <- capture.output(printed <- capture.output(library(rustbart)), type = "message")
    list(output = c(said, printed), loaded = setdiff(loadedNamespaces(), before))
  })
  expect_identical(found, list(output = character(), loaded = "rustbart"))
})
