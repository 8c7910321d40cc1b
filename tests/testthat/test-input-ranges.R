rows <- mixed_rows()

test_that("one message counts the rows far outside the training range", {
  fit <- quick_bart(y ~ a + b + day + gap + soil, rows)
  new <- rows[1:4, ]
  new$a <- c(2, 3.5, 9, -Inf)
  new$day[[3]] <- as.Date("2030-01-01")
  said <- capture_messages(predict(fit, new, interval = "prediction"))
  expect_length(said, 1)
  expect_match(said, "2 new rows lie far outside the training range of `a` and `day`, first row 3")
  expect_silent(predict(fit, new[1:2, ]))
  expect_silent(predict(fit))
})

test_that("matrices get it too, and rows of no weight are no training rows", {
  x <- cbind(a = c(rows$a, 100), b = c(rows$b, 0.5))
  fit <- quick_bart(x, c(rows$y, 0), weights = rep(1:0, c(120, 1)))
  expect_message(predict(fit, x[121, , drop = FALSE]), "1 new row lies far outside .* `a`")
  expect_message(predict(fit, x), "first row 121")
  expect_silent(predict(fit, x[-121, ]))
  wide <- matrix(c(NA, 2:15), 3)
  expect_equal(predictor_ranges(wide, learn_encoding(wide)), apply(wide, 2, range, na.rm = TRUE))
})
