test_that("print() describes the model, the data and the run", {
  data <- transform(field_data(), y = replace(y, 1, NA))
  regression <- bart(y ~ ., data, weights = rep(0:1, c(3, 57)), ntree = 1, ndpost = 1, nskip = 0)
  probit <- bart(data[1:2], data$soil == "loam", ntree = 5, ndpost = 1200)
  hide_draws <- function(lines) sub("^(sigma|k): [0-9.]+ .95% interval .*", "\\1: <draws>", lines)
  expect_output(expect_invisible(print(regression)))
  expect_snapshot(transform = hide_draws, {
    regression
    probit
  })
})

test_that("draws are given by their mean and interval", {
  expect_identical(describe_draws("k", 0:40), "k: 20 (95% interval 1 to 39)")
})
