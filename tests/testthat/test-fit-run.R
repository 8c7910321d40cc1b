test_that("the burn-in goes on while the fit improves, on any number of threads", {
  set.seed(1)
  data <- friedman(1600, 5, sigma = 0.02)
  fits <- lapply(1:2, function(nthread) {
    quick_bart(data$x, data$y, ntree = 200, nskip = NULL, nchain = 2, nthread = nthread)
  })
  expect_gt(min(burn_in_lengths(fits[[1]])), 400)
  expect_lte(max(burn_in_lengths(fits[[1]])), 16 * 400)
  expect_same_draws(fits[[1]], fits[[2]])
  expect_output(print(fits[[1]]), paste(format_count(fits[[1]]$settings$nskip), "of burn-in"))
  given <- quick_bart(data$x, data$y, ntree = 200, nskip = 200)
  expect_equal(burn_in_lengths(given), rep(200, 4))
})

test_that("noisy data keep the first burn-in", {
  set.seed(1)
  data <- friedman(400, 5, sigma = 5)
  expect_equal(burn_in_lengths(quick_bart(data$x, data$y, ntree = 200, nskip = NULL)), rep(200, 4))
})
