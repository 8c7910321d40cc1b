test_that("numbers come first, then a dummy for each level", {
  x <- data.frame(f = factor(c("b", "a", "c"), c("c", "b", "a")), n = 1:3, two = gl(2, 1, 3))
  expected <- cbind(
    n = 1:3,
    f.c = c(0, 0, 1),
    f.b = c(1, 0, 0),
    f.a = c(0, 1, 0),
    two.1 = c(1, 0, 1)
  )
  expect_identical(makeind(x), expected)
  expect_identical(makeind(x, all = FALSE), expected[, -4])
  expect_identical(makeind(x[1, ]), expected[1, , drop = FALSE])
  expect_identical(makeind(x[0, ]), expected[0, ])
})

test_that("no column or name is dropped", {
  x <- data.frame(text = c("u", "v", NA), flag = c(TRUE, NA, FALSE), rank = ordered(c(2, 1, 2)))
  expected <- cbind(flag = c(1, NA, 0), text.u = c(1, 0, NA), rank.1 = c(0, 1, 0))
  expect_identical(makeind(x), expected)
  expect_identical(makeind(expected), expected)
  expect_identical(ncol(makeind(data.frame(site = gl(50, 1)))), 50L)
  expect_identical(dim(makeind(x[0])), c(3L, 0L))
})
