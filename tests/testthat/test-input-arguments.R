field <- field_data()

test_that("a bad setting is refused by name", {
  fit <- function(...) bart(field[1:3], field$y, ...)
  expect_snapshot({
    refusal(fit(ntree = 0))
    refusal(fit(ntree = 2.5))
    refusal(fit(ndpost = 1e12))
    refusal(fit(ndpost = 1e7))
    refusal(fit(nskip = NA))
    refusal(fit(k = -1))
    refusal(fit(base = 1.5))
    refusal(fit(sigest = c(1, 2)))
    refusal(fit(keepevery = 20, ndpost = 10))
    refusal(fit(numcut = 1:2))
    refusal(fit(nchain = "4"))
    refusal(fit(verbose = "yes"))
    refusal(fit(family = stats::binomial("cloglog")))
    refusal(fit(ntrees = 50))
    refusal(fit(n.threads = 2))
  })
})

test_that("any odd value of any argument gives a fit or an error that names it", {
  skip_on_cran()
  odd <- list(NULL, NA, -1, 0, 1e300, "a", 1:2, list(1))
  quick <- list(x.train = field[1:3], y.train = field$y, ntree = 2, ndpost = 2, nskip = 1)
  for (name in c(setting_names, "weights", "offset")) {
    outcomes <- vapply(
      odd,
      function(value) {
        tryCatch(
          {
            utils::capture.output(fit <- do.call(bart, replace(quick, name, list(value))))
            all(is.finite(c(fitted(fit), fit$sigma)))
          },
          rustbart_error = function(error) grepl(name, conditionMessage(error))
        )
      },
      NA
    )
    expect_identical(odd[!outcomes], list(), label = name)
  }
})

test_that("an error comes from the function that the user called", {
  error <- expect_error(bart(y ~ ., field, ntree = 0), class = "rustbart_error")
  expect_identical(conditionCall(error)[[1]], quote(bart))
})

test_that("what cannot fit in memory is refused before sampling", {
  skip_on_cran()
  limit <- mem.maxVSize()
  on.exit(mem.maxVSize(limit))
  mem.maxVSize(4000)
  x <- seq_len(1e5)
  fit <- quick_bart(1:10, (1:10)^2, ntree = 1, ndpost = 1e4)
  expect_refused(bart(x, x, ndpost = 1e6, keeptrainfits = TRUE), "`keeptrainfits = FALSE`")
  expect_refused(bart(1:10, 1:10, ndpost = 1e6, ntree = 1e5), "TB of memory")
  expect_snapshot({
    refusal(suppressMessages(predict(fit, x, draws = TRUE)))
    refusal(simulate(fit, 1e9))
    refusal(makeind(data.frame(id = factor(x))))
  })
  skip_if_not_installed("Matrix")
  sparse <- Matrix::sparseMatrix(1, 1, x = 1, dims = c(1e5, 1e5))
  expect_refused(bart(sparse, x), "80 GB")
})

test_that("no argument is completed from part of its name", {
  fit <- quick_bart(y ~ x, field)
  for (model in list(bart, bart_cv, bart_prior, bayes_ridge, bayes_lasso)) {
    expect_refused(model(field["x"], field$y, w = field$z), "1 / w^2")
    expect_refused(model(y ~ x, field, w = field$z), "`w`")
    expect_refused(model(field["x"], field$y, weight = field$z), "`weight`")
    expect_refused(model(y ~ x, field, off = field$z), "`off`")
    expect_refused(model(y ~ x, field, sub = 1:30), "`sub`")
  }
  expect_refused(quick_bart(y ~ x, field, wei = z), "Did you mean `weights`?")
  expect_refused(predict(fit, newd = field), "`newd`")
  expect_refused(pdbart(fit, xi = 1), "`xi`")
  expect_refused(laplace_approx(function(x, u) -(x - u)^2, 0, u = 2), "`u`")
})

test_that("an argument that would have no effect is refused", {
  expect_refused(bart(y ~ x, field, binaryOffset = 1), "`binaryOffset`")
  expect_refused(bart(y > 3 ~ x, field, sigest = 1), "`sigest`")
  expect_refused(bart_cv(y > 3 ~ x, field, list(sigdf = 3:4)), "`sigdf`")
  expect_refused(bart(y ~ x, field, y.train = field$z), "response is in the formula")
  fit <- quick_bart(y ~ x, field)
  expect_refused(predict(fit, weights = 2), "`weights`")
  expect_refused(predict(fit, level = 0.5), "`level`")
})

test_that("named values are matched by name", {
  fit <- quick_bart(y ~ x + z, field, numcut = c(z = 2, x = 9))
  expect_same_draws(fit, quick_bart(y ~ x + z, field, numcut = c(9, 2)))
  peak <- laplace_approx(function(p) -sum((p - c(-3, 9))^2), c(a = 1, b = 1), lower = c(b = 0))
  expect_equal(peak$mode, c(a = -3, b = 9), tolerance = 1e-6)
})
