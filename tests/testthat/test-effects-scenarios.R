rows <- mixed_rows()
model <- y ~ log(a) + I(a * b) + soil + gap + site + grade + wet + day + offset(log(time))
fits <- list(
  regression = quick_bart(model, rows),
  probit = quick_bart(model, transform(rows, y = y > 8))
)
fit <- fits$regression

for (family in names(fits)) {
  test_that(paste("scenarios equal brute force for", family), {
    fit <- fits[[family]]
    ats <- list(
      list(soil = c("sand", NA), gap = c(NA, 1), wet = TRUE),
      list(a = c(1.5, NA), site = c("b", "m")),
      list(a = c(1.5, NA), b = 0.3, time = c(1, 5), grade = "high"),
      list(time = 2:3)
    )
    new <- transform(rows[1:7, ], b = replace(b, 2, NA), day = replace(day, 1, NA))
    for (at in ats) {
      expect_equal(table_draws(bart_scenarios(fit, at)), brute_force(fit, rows, at))
      expect_equal(table_draws(bart_scenarios(fit, at, new)), brute_force(fit, new, at))
      base <- new[1, setdiff(names(new), names(at))]
      expect_equal(table_draws(bart_scenarios(fit, at, base)), brute_force(fit, base, at))
    }
    expect_equal(
      table_draws(bart_scenarios(fit, at, type = "link", offset = 1)),
      brute_force(fit, rows, at, type = "link", offset = 1)
    )
  })

  test_that(paste("contrasts pair the draws for", family), {
    fit <- fits[[family]]
    at <- list(soil = c("clay", "loam"))
    side <- function(a) brute_force(fit, rows, c(at, a = a))
    expected <- side(1.2) - side(2.5)
    contrast <- bart_contrast(fit, list(a = c(2.5, 1.2)), at, level = 0.8)
    expect_named(contrast, c("soil", "estimate", "lwr", "upr", "prob.positive", "mcse"))
    expect_equal(table_draws(contrast), expected)
    expect_equal(contrast$estimate, colMeans(expected))
    expect_equal(contrast$lwr, apply(expected, 2, quantile, 0.1, names = FALSE))
    expect_equal(contrast$upr, apply(expected, 2, quantile, 0.9, names = FALSE))
    expect_equal(contrast$prob.positive, colMeans(expected > 0))

    each <- bart_contrast(fit, list(a = c(2.5, 1.2)), at, rows[5:9, ], each = TRUE)
    side <- function(a) draws_with(fit, rows[5:9, ], list(a = a, soil = "loam"))
    expect_identical(each$row, rep(1:5, 2))
    expect_equal(table_draws(each[each$soil == "loam", ]), side(1.2) - side(2.5))
  })
}

test_that("row contrasts average to the overall one, and skip rows of zero weight", {
  weights <- rep(0:1, 60)
  fit <- quick_bart(y ~ a + wet, rows, weights = weights)
  each <- bart_contrast(fit, list(wet = 0:1), each = TRUE)
  expect_identical(each$row, which(weights > 0))
  expect_equal(mean(each$estimate), bart_contrast(fit, list(wet = c(FALSE, TRUE)))$estimate)
})

test_that("an offset argument adds to the formula's, and new rows need their own", {
  extra <- rows$b
  fit <- quick_bart(y ~ a + offset(time), rows, offset = extra)
  at <- list(time = 4, a = 2)
  expect_equal(table_draws(bart_scenarios(fit, at)), brute_force(fit, rows, at, offset = extra))
  expect_equal(bart_scenarios(fit, at, rows, offset = extra), bart_scenarios(fit, at))
  expect_error(bart_scenarios(fit, at, rows), "needs one too")
})

test_that("fits to a matrix take new rows by name or position", {
  x <- cbind(rows$a, rows$b)
  fit <- quick_bart(x, rows$y > 8)
  expected <- matrix(rowMeans(predict(fit, cbind(2, c(0.1, 0.7)), draws = TRUE)))
  for (new in list(data.frame(x2 = c(0.1, 0.7)), cbind(9, c(0.1, 0.7)))) {
    expect_equal(table_draws(bart_scenarios(fit, list(x1 = 2), new)), expected)
  }
  colnames(x) <- c("a", "b")
  new <- data.frame(other = "z", b = c(0.1, 0.7))
  expect_equal(table_draws(bart_scenarios(quick_bart(x, rows$y > 8), list(a = 2), new)), expected)
})

test_that("awkward names stay as typed, and never hide a column of the table", {
  x <- data.frame(`50%s {x} ` = rows$a, estimate = rows$b, row = rows$wet, check.names = FALSE)
  fit <- quick_bart(x, rows$y)
  table <- bart_scenarios(fit, list(`50%s {x} ` = 2, estimate = 0.5))
  expect_named(table, c("50%s {x} ", "estimate.1", "estimate", "lwr", "upr"))
  expect_identical(
    posterior::variables(posterior::as_draws(table)),
    "50%s {x}  = 2, estimate = 0.5"
  )
  expect_error(bart_scenarios(fit, list(`50%s {y}` = 1)), "50%s {y}", fixed = TRUE)
  each <- bart_contrast(fit, list(estimate = 0:1), list(row = TRUE), each = TRUE)
  expect_identical(names(each)[1:2], c("row", "row.1"))
})

test_that("bad arguments are named", {
  expect_error(bart_scenarios(lm(y ~ a, rows), list(a = 1)), "must be a fit")
  expect_error(bart_scenarios(fit, c(a = 1)), "`at` must be a named list")
  expect_error(bart_scenarios(fit, list(a = 1, 2)), "`at` must be a named list")
  expect_error(bart_scenarios(fit, list(a = 1, a = 2)), "more than once")
  expect_error(bart_scenarios(fit, list(gaps = 1)), "Did you mean `gap`")
  expect_error(bart_scenarios(fit, list(a = numeric())), "at least one")
  expect_error(bart_scenarios(fit, list(soil = "peat")), "no level \"peat\"")
  expect_error(bart_scenarios(fit, list(site = "z")), "no level \"z\"")
  expect_error(bart_scenarios(fit, list(day = 3)), "`day` is numeric")
  expect_error(bart_scenarios(fit, list(time = 0)), "must be finite")
  expect_error(bart_scenarios(fit, list(a = 1), rows[0, ]), "no rows")
  expect_error(bart_scenarios(fit, list(a = 1), rows[-3]), "lacks the column `b`")
  expect_error(bart_scenarios(fit, list(a = 1), level = 95), "`level`")
  expect_error(bart_scenarios(fit, list(a = 1:1e5, b = 1:1e5, gap = 1:1e5)), "memory")
  expect_error(bart_contrast(fit, list(a = 1:3)), "two values of one variable")
  expect_error(bart_contrast(fit, c(a = 1)), "`vary` must be a named list")
  expect_error(bart_contrast(fit, list(a = 1:2), list(a = 1)), "in both")
  expect_error(bart_contrast(fit, list(a = 1:2), eech = TRUE), "Did you mean `each`")
})

test_that("row contrasts are right across blocks of rows", {
  fit <- quick_bart(y ~ a + b, rows, ntree = 3)
  new <- data.frame(b = seq(0, 1, length.out = 1100))
  expected <- predict(fit, cbind(new, a = 3)) - predict(fit, cbind(new, a = 1))
  each <- bart_contrast(fit, list(a = c(1, 3)), newdata = new, each = TRUE, verbose = FALSE)
  expect_equal(each$estimate, expected, ignore_attr = "names")
})

test_that("held values that the fit knows nothing of get the messages of predict()", {
  fit <- quick_bart(y ~ x + soil, field_data(), subset = soil != "sand")
  expect_message(bart_contrast(fit, list(soil = c("clay", "sand"))), "no training row had")
  expect_message(bart_scenarios(fit, list(x = c(0.5, 10))), "held far outside")
  expect_message(bart_contrast(fit, list(x = \(x) x + 10)), "held far outside")
  expect_message(pdbart(fit, xind = "soil", levs = list("sand"), pl = FALSE), "no training row")
  expect_no_message(bart_contrast(fit, list(x = \(x) x + 0.1), at = list(soil = "loam")))
  logged <- quick_bart(y ~ log(z) + I(x > 0.5), field_data())
  expect_message(bart_scenarios(logged, list(z = 0.1)), "held far outside")
  expect_no_message(bart_scenarios(logged, list(x = 5)))
  expect_error(bart_scenarios(fit, list(x = 0.5), by = ~ I(x > 0.5)), "takes names of columns")
})
