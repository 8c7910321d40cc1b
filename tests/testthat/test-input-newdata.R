field <- field_data()
by_formula <- quick_bart(y ~ ., field)
by_frame <- quick_bart(field[1:3], field$y)
by_matrix <- quick_bart(as.matrix(field[1:2]), field$y)

test_that("columns are matched by name", {
  shuffled <- cbind(extra = I(as.list(1:60)), rev(field))
  for (fit in list(by_formula, by_frame, by_matrix)) {
    expect_identical(predict(fit, shuffled), predict(fit, field))
  }
  expect_identical(predict(by_matrix, as.matrix(field[c(4, 2, 1)])), predict(by_matrix, field))
  expect_identical(predict(by_matrix, unlist(field[1, 2:1])), predict(by_matrix, field[1, ]))
})

test_that("columns are matched by position when a side lacks names", {
  x <- unname(as.matrix(field[1:2]))
  expected <- predict(by_matrix, field)
  expect_identical(predict(by_matrix, x), expected)
  expect_identical(predict(by_matrix, cbind(x[, 1], z = x[, 2])), expected)
  expect_identical(predict(quick_bart(x, field$y), field[1:2]), expected)
})

test_that("a missing column never comes from the workspace", {
  z <- field$z
  expect_refused(predict(quick_bart(y ~ x + log(z), field), field["x"]), "`z`")
  expect_refused(predict(quick_bart(y ~ x + z, field[-2]), field["x"]), "`z`")
})

test_that("levels are matched by label", {
  for (fit in list(by_formula, by_frame, quick_bart(y ~ ., field, factors = "subsets"))) {
    expected <- predict(fit, field)
    reordered <- transform(field, soil = factor(soil, c("sand", "peat", "clay", "loam")))
    expect_identical(predict(fit, reordered), expected)
    expect_identical(predict(fit, transform(field, soil = as.character(soil))), expected)
    expect_equal(predict(fit, droplevels(field[2:3, ])), expected[2:3])
    expect_equal(predict(fit, transform(field[2, ], soil = "loam")), expected[2])
  }
  fit <- quick_bart(y ~ ., transform(field, soil = ordered(soil, c("sand", "clay", "loam"))))
  expect_equal(predict(fit, field), fitted(fit), tolerance = 1e-6)
})

test_that("a time difference is converted to the training units", {
  fit <- quick_bart(as.difftime(field$x, units = "days"), field$y)
  hours <- as.difftime(24 * field$x, units = "hours")
  expect_equal(predict(fit, hours), fitted(fit), tolerance = 1e-6)
})

test_that("a new level is missing on request, and in x.test", {
  peat <- transform(field[1:2, ], soil = "peat")
  expected <- predict(by_formula, transform(peat, soil = NA))
  expect_identical(predict(by_formula, peat, new.levels = "missing"), expected)
  expect_message(fit <- quick_bart(y ~ ., field, x.test = peat), "peat", class = "rustbart_message")
  expect_identical(fit$yhat.test.mean, expected)
})

test_that("a level that was declared but unused is known", {
  fit <- quick_bart(y ~ ., field[field$soil != "sand", ])
  expect_true(all(is.finite(predict(fit, field))))
})

test_that("a value that is missing only in new rows averages over the column", {
  fit <- quick_bart(y ~ ., field, ndpost = 400)
  new <- data.frame(x = c(0, NA, 1), z = 1.5, soil = "clay")
  ends <- predict(fit, new, interval = "credible")
  expect_equal(ends[[2, "fit"]], 4 * mean(field$x), tolerance = 0.1)
  expect_identical(which.max(ends[, "upr"] - ends[, "lwr"]), 2L)
  expect_equal(predict(fit, new[2, ]), ends[[2, "fit"]])
})

test_that("one row and no rows give the usual shapes", {
  for (fit in list(by_formula, by_frame, by_matrix)) {
    for (rows in 0:1) {
      new <- field[seq_len(rows), ]
      expect_length(predict(fit, new), rows)
      expect_identical(dim(predict(fit, new, interval = "prediction")), c(rows, 3L))
      expect_identical(dim(predict(fit, new, draws = TRUE)), c(40L, rows))
    }
  }
  fit <- quick_bart(field$x, field$y, matrix(0.5))
  expect_identical(dim(fit$yhat.test), c(40L, 1L))
  expect_identical(predict(fit, matrix(0.5)), fit$yhat.test.mean)
})

test_that("the training data give yhat.train", {
  for (fit in list(by_formula, by_frame, by_matrix, quick_bart(y > 3 ~ ., field))) {
    expect_equal(predict(fit, field, type = "link", draws = TRUE), fit$yhat.train, tolerance = 1e-6)
  }
})

test_that("new rows that do not match are refused by name", {
  expect_snapshot({
    refusal(predict(by_formula, field["x"]))
    refusal(predict(by_frame, cbind(field, x = 1)))
    refusal(predict(by_frame, transform(field, x = as.character(x))))
    refusal(predict(by_frame, transform(field, soil = as.integer(soil))))
    refusal(predict(by_frame, transform(field, z = Sys.Date())))
    refusal(predict(by_formula, transform(field, soil = "peat")))
    refusal(predict(by_matrix, matrix(0, 2, 3)))
    refusal(predict(by_matrix, cbind(z = 1, 2)))
    refusal(predict(by_formula, 1:3))
    refusal(predict(by_formula, list(x = 1:2, z = 1, soil = "clay")))
  })
})
