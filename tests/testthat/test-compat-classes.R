test_that("two classes and more come out in one shape, in the order asked for", {
  two <- by_class(c(0.2, NA), list(classes = c("a", "b")), c("b", "unused", "a"))
  expect_equal(two, rbind(c(b = 0.2, unused = 0, a = 0.8), NA))
  three <- by_class(rbind(c(0.1, 0.2, 0.7)), list(classes = c("a", "b", "c")), c("c", "a", "b"))
  expect_equal(three, rbind(c(c = 0.7, a = 0.1, b = 0.2)))
  interval <- array(1:9, c(1, 3, 3), list(NULL, c("a", "b", "c"), c("fit", "lwr", "upr")))
  expect_equal(interval_part(interval, "lwr"), rbind(c(a = 4, b = 5, c = 6)))
  expect_named(draws_by_value(interval), c("fit", "lwr", "upr"))
})
