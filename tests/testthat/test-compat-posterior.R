rows <- mixed_rows()

test_that("chains are trimmed to the shortest", {
  draws <- draws_by_chain(cbind(a = 1:5, b = 6:10), c(1, 1, 1, 2, 2))
  expect_identical(dim(draws), c(2L, 2L, 2L))
  expect_equal(c(draws), c(1, 2, 4, 5, 6, 7, 9, 10))
})

test_that("a fit gives its parameters and f at chosen rows, with or without yhat.train", {
  fit <- quick_bart(y ~ a + b, rows, k = NA)
  draws <- posterior::as_draws_matrix(posterior::as_draws(fit, rows = c(9, 2)))
  expect_identical(posterior::variables(draws), c("sigma", "k", "f[9]", "f[2]"))
  expect_equal(c(draws), c(fit$sigma, fit$k, fit$yhat.train[, c(9, 2)]))
  lean <- quick_bart(y ~ a + b, rows, k = NA, keeptrainfits = FALSE)
  expect_equal(posterior::as_draws_df(lean), posterior::as_draws_df(fit))
  expect_error(posterior::as_draws(fit, rows = 121), "`rows`")
})

test_that("probit gives the average of f in place of sigma", {
  fit <- quick_bart(wet ~ a + b, rows, k = 2)
  draws <- posterior::as_draws(fit, rows = 1)
  expect_identical(posterior::variables(draws), c("mean_f", "f[1]"))
  expect_equal(
    posterior::extract_variable(draws, "mean_f"),
    rowMeans(fit$yhat.train),
    tolerance = 1e-5
  )
})

test_that("draws follow the rows of a table, in every format", {
  fit <- quick_bart(y ~ a + wet, rows)
  table <- bart_scenarios(fit, list(a = 1:3, wet = TRUE))
  sorted <- table[c(3, 1), ]
  rownames(sorted) <- NULL
  expect_equal(colMeans(table_draws(sorted)), sorted$estimate)
  names <- c("a = 3, wet = TRUE", "a = 1, wet = TRUE")
  for (convert in c(posterior::as_draws_df, posterior::as_draws_list, posterior::as_draws_array)) {
    expect_identical(posterior::variables(convert(sorted)), names)
    expect_identical(posterior::nchains(convert(sorted)), 4L)
  }
  contrast <- bart_contrast(fit, list(a = 1:2))
  expect_identical(posterior::variables(posterior::as_draws(contrast)), "a from 1 to 2")
  sorted$estimate <- 2 * sorted$estimate
  expect_error(posterior::as_draws(sorted), "changed or added")
})

test_that("every format honours `rows`", {
  fit <- quick_bart(y ~ a + b, rows)
  for (format in c("array", "df", "list", "matrix")) {
    draws <- getExportedValue("posterior", paste0("as_draws_", format))(fit, rows = c(9, 2))
    expect_identical(posterior::variables(draws), c("sigma", "f[9]", "f[2]"))
  }
  means <- unname(fitted(fit))
  expect_equal(unname(mean(posterior::as_draws_rvars(fit)$f)), means, tolerance = 1e-6)
  chosen <- mean(posterior::as_draws_rvars(fit, rows = c(9, 2))$f)
  expect_equal(chosen, c(`9` = means[[9]], `2` = means[[2]]), tolerance = 1e-6)
  expect_equal(as.matrix(fit, rows = 2), cbind(sigma = fit$sigma, `f[2]` = fit$yhat.train[, 2]))
  expect_equal(posterior::rhat(fit)[["sigma"]], posterior::rhat(matrix(fit$sigma, ncol = 4)))
})

test_that("a table without draws is not taken for draws", {
  fit <- quick_bart(y ~ a + b, rows)
  expect_refused(posterior::summarise_draws(bart_importance(fit)), "no draws")
  expect_refused(posterior::as_draws_df(bart_interactions(fit)), "no draws")
})
