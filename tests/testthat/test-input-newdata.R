field <- field_data()
by_formula <- quick_bart(y ~ ., field)
by_frame <- quick_bart(field[1:3], field$y)
by_matrix <- quick_bart(as.matrix(field[1:2]), field$y)

test_that("columns are matched by name", {
  shuffled <- cbind(extra = I(as.list(1:60)), rev(field))
  for (fit in list(by_formula, by_frame, by_matrix)) {
    expect_identical(predict(fit, shuffled), predict(fit, field))
  }
  expect_identical(
    predict(by_matrix, as.matrix(field[c(4, 2, 1)])),
    predict(by_matrix, field),
    ignore_attr = "names"
  )
  expect_identical(
    predict(by_matrix, unlist(field[1, 2:1])),
    predict(by_matrix, field[1, ]),
    ignore_attr = "names"
  )
})

test_that("columns are matched by position when a side lacks names", {
  x <- unname(as.matrix(field[1:2]))
  expected <- predict(by_matrix, field)
  expect_identical(predict(by_matrix, x), expected, ignore_attr = "names")
  expect_identical(predict(by_matrix, cbind(x[, 1], z = x[, 2])), expected, ignore_attr = "names")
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
  expected <- suppressMessages(predict(by_formula, transform(peat, soil = NA)))
  expect_identical(predict(by_formula, peat, new.levels = "missing"), expected)
  expect_message(fit <- quick_bart(y ~ ., field, x.test = peat), "peat", class = "rustbart_message")
  expect_identical(fit$yhat.test.mean, expected, ignore_attr = "names")
})

test_that("a level that was declared but unused is known, and named", {
  fit <- quick_bart(y ~ ., field[field$soil != "sand", ])
  expect_message(expect_true(all(is.finite(predict(fit, field)))), "sand")
  expect_silent(predict(fit, field[1:2, ]))
  expect_message(predict(quick_bart(y ~ ., field, weights = 0 + (soil != "clay")), field), "clay")
})

test_that("a value that is missing only in new rows averages over the column", {
  fit <- quick_bart(y ~ ., field, ndpost = 400)
  new <- data.frame(x = c(0, NA, 1), z = 1.5, soil = "clay")
  expect_message(ends <- predict(fit, new, interval = "credible"), "`x` is missing")
  expect_equal(ends[[2, "fit"]], 4 * mean(field$x), tolerance = 0.1)
  expect_identical(which.max(ends[, "upr"] - ends[, "lwr"]), 2L, ignore_attr = "names")
  expect_equal(suppressMessages(predict(fit, new[2, ])), ends[[2, "fit"]], ignore_attr = "names")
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

test_that("a row with nothing in it gets NA, unless a training row was as empty", {
  new <- field[c(NA, 1), ]
  weighted <- quick_bart(y ~ log(x) + soil + offset(z), field, weights = z)
  for (fit in list(by_formula, by_frame, by_matrix, weighted, bayes_ridge(y ~ ., field))) {
    ends <- expect_silent(predict(fit, new, interval = "prediction"))
    expect_true(all(is.na(ends[1, ])))
    expect_identical(ends[2, ], predict(fit, new[2, ], interval = "prediction")[1, ])
    expect_true(all(is.na(predict(fit, new[1, ], draws = TRUE))))
  }
  expect_identical(is.na(quick_bart(y ~ ., field, x.test = new)$yhat.test.mean), c(TRUE, FALSE))
  holes <- field
  holes[1, 1:3] <- NA
  fit <- quick_bart(y ~ ., holes)
  expect_equal(predict(fit, new)[[1]], fitted(fit)[[1]], tolerance = 1e-6)
})

test_that("results keep the row names, as those of lm() do", {
  cars <- transform(mtcars, mpg = replace(mpg, 2, NA))
  fit <- quick_bart(mpg ~ wt, cars, subset = cyl > 4, na.action = na.exclude)
  linear <- lm(mpg ~ wt, cars, subset = cyl > 4, na.action = na.exclude)
  expect_named(fitted(fit), names(fitted(linear)))
  expect_named(residuals(fit), names(residuals(linear)))
  expect_named(predict(fit, cars[5:3, ]), rownames(cars)[5:3])
  expect_identical(rownames(predict(fit, as.matrix(cars), interval = "credible")), rownames(cars))
  expect_named(predict(quick_bart(am ~ wt, cars), cars, "class"), rownames(cars))
})

test_that("a prediction interval uses the row's own weight, or asks for it", {
  ends <- function(fit, ...) unname(predict(fit, ..., interval = "prediction"))
  fit <- quick_bart(y ~ x, field, weights = 1 / z^2)
  expected <- ends(fit, field, weights = 1 / field$z^2)
  expect_equal(ends(fit), expected)
  expect_equal(ends(fit, field[9:7, ]), expected[9:7, ])
  expect_refused(ends(fit, field["x"]), "Or add `z`")
  expect_refused(ends(quick_bart(y ~ x, field, weights = z / mean(z)), field), "`weights`")
  expect_refused(ends(quick_bart(field["x"], field$y, weights = field$z), field), "`weights`")
  equal <- quick_bart(field["x"], field$y, weights = rep(4, 60))
  expect_equal(ends(equal, field), ends(equal, field, weights = 4))
  expect_same_draws(
    quick_bart(y > 3 ~ x, field, weights = rep(1, 60)),
    quick_bart(y > 3 ~ x, field)
  )
})
