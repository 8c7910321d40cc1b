test_that("values get the digits that tell them apart", {
  expect_identical(format_values(c(1 / 3, 1e5, NA)), c("0.333", "100000", "NA"))
  expect_identical(format_values(c(1.0001, 1.0002, 1.0001)), c("1.0001", "1.0002", "1.0001"))
})
