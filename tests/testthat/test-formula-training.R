field <- field_data()

test_that("a formula, a data frame and a matrix give the same draws", {
  fit <- quick_bart(y ~ ., field)
  expect_same_draws(fit, quick_bart(field[1:3], field$y))
  expect_same_draws(fit, quick_bart(makeind(field[1:3]), field$y))
  expect_same_draws(fit, quick_bart(y ~ ., as.list(field)))
  expect_same_draws(fit, quick_bart(y ~ ., cbind(makeind(field[1:3]), y = field$y)))
  expect_same_draws(fit, quick_bart(data = field, formula = y ~ .))
  expect_same_draws(fit, field |> quick_bart(formula = y ~ .))
})

test_that("a formula stands for its variables", {
  formulas <- list(y ~ x * z, y ~ x:z, y ~ (x + z)^2, y ~ x / z - 1, y ~ 0 + . - soil - y - x:z)
  for (formula in formulas) {
    expect_identical(colnames(quick_bart(formula, field)$varcount), c("x", "z"))
  }
})

test_that("a column that is removed is neither read nor needed", {
  fit <- expect_silent(quick_bart(y ~ . - id, transform(field, id = paste0("id", 1:60))))
  expect_identical(predict(fit, field[1:3]), predict(quick_bart(y ~ ., field), field))
})

test_that("a transformed response stays out of the dot", {
  expect_same_draws(quick_bart(log(z) ~ ., field), quick_bart(field[-2], log(field$z)))
  plain <- quick_bart(y ~ ., field)
  expect_same_draws(quick_bart(field$y ~ ., field), plain)
  expect_same_draws(quick_bart(field[, 4] ~ ., field), plain)
  expect_same_draws(quick_bart(field[["y"]] ~ ., field), plain)
  copy <- field$y
  column <- "y"
  formulas <- c(copy ~ ., exp(copy) ~ ., exp(field[[column]]) ~ ., factor(field[, 4] > 3) ~ .)
  for (formula in formulas) {
    expect_identical(quick_bart(formula, field)$encoding$names, c("x", "z", "soil"))
  }
  expect_refused(bart(exp(rev(field)[[1]]) ~ ., field), "reads a whole table")
  expect_refused(bart(field$y ~ x + y, field), "also among the predictors")
})

test_that("terms are those of stats::terms()", {
  set.seed(1)
  draw <- function(depth) {
    if (depth == 0 || runif(1) < 0.2) {
      return(as.name(sample(letters[1:4], 1)))
    }
    by <- sample(c("+", "+", "-", "*", ":", "/", "%in%", "^"), 1)
    call("(", call(by, draw(depth - 1), if (by == "^") 2 else draw(depth - 1)))
  }
  for (case in 1:200) {
    rhs <- call("+", quote(e:f), call(sample(c("+", "*"), 1), quote(g), draw(2)))
    labels <- labels(terms(as.formula(call("~", rhs))))
    found <- read_terms(rhs, letters, linear = TRUE)$products
    expect_setequal(lapply(found, sort), lapply(strsplit(labels, ":"), sort))
  }
})

test_that("what follows a minus must be a term", {
  expect_refused(bart(y ~ . - "z", field), "without quotes")
  expect_refused(bart(y ~ . - c(x, z), field), "c(x, z)")
  expect_refused(bart(y ~ . - field$z, field), "field$z")
  expect_message(quick_bart(y ~ x * z - z, field), "still get from an interaction")
})

test_that("variables can come from outside the data", {
  response <- field$y
  depth <- field$x
  fit <- quick_bart(response ~ depth + z, field)
  expect_same_draws(fit, quick_bart(y ~ x + z, field))
  expect_same_draws(quick_bart(field$y ~ field$x + field$z), fit)
  expect_equal(predict(fit, data.frame(depth, z = field$z)[1:2, ]), fitted(fit)[1:2])
})

test_that("`subset` takes logical values, numbers and names", {
  plain <- quick_bart(y ~ ., field[11:60, ])
  expect_same_draws(quick_bart(y ~ ., field, subset = c(NA, 2:60 > 10)), plain)
  expect_same_draws(quick_bart(y ~ ., field, subset = -(1:10)), plain)
  expect_same_draws(quick_bart(y ~ ., field, subset = as.character(11:60)), plain)
  expect_identical(nobs(quick_bart(y ~ x, cbind(field, z = 1), subset = x < 2)), 60L)
})

test_that("`subset` can empty a level of a predictor or of the response", {
  fit <- quick_bart(y ~ ., field, subset = soil != "sand")
  expect_true(all(fit$varcount[, "soil.sand"] == 0))
  expect_message(expect_length(predict(fit, field), 60), "sand")
  fit <- quick_bart(soil ~ ., field, subset = soil != "clay")
  expect_identical(fit$classes, c("loam", "sand"))
})

test_that("`weights` and `offset` are read from the data, then from the caller", {
  fit_with <- function(formula, precision) {
    quick_bart(formula, field, weights = precision * z, offset = x)
  }
  expect_same_draws(
    fit_with(y ~ soil, 2),
    quick_bart(field["soil"], field$y, weights = 2 * field$z, offset = field$x)
  )
})

test_that("`na.action` applies to the response alone", {
  holes <- field
  holes$y[c(2, 5)] <- NA
  holes$z[2] <- NA
  holes$x[7] <- NA
  fit <- quick_bart(y ~ ., holes, weights = z, offset = z)
  expect_same_draws(fit, quick_bart(y ~ ., holes[-c(2, 5), ], weights = z, offset = z))
  expect_output(print(fit), "58 rows, 3 predictors; 2 rows left out for a missing response")
  expect_error(quick_bart(y ~ ., holes, na.action = na.fail), "missing values")
  expect_identical(nobs(quick_bart(z ~ ., holes[-2, ], na.action = na.fail)), 59L)
})

test_that("na.exclude pads what is given for the training rows", {
  holes <- transform(field, y = replace(y, c(2, 5), NA))
  fits <- list(
    quick_bart(y ~ ., holes, na.action = na.exclude),
    quick_bart(y > 3 ~ ., holes, na.action = "na.exclude", keeptrees = FALSE)
  )
  for (fit in fits) {
    for (values in list(fitted(fit), residuals(fit), simulate(fit)$sim_1)) {
      expect_identical(is.na(values), is.na(holes$y), ignore_attr = "names")
    }
  }
  expect_identical(
    is.na(predict(fits[[1]], interval = "credible")[, "lwr"]),
    is.na(holes$y),
    ignore_attr = "names"
  )
  expect_false(anyNA(predict(fits[[1]], holes)))
})

test_that("offset() is read from new rows, unless the argument replaces it", {
  fit <- quick_bart(y ~ x + offset(log(z)), field)
  expect_same_draws(fit, quick_bart(y ~ x, field, offset = log(z)))
  expect_equal(predict(fit, field), fitted(fit), tolerance = 1e-6)
  expect_equal(predict(fit, field["x"], offset = 0), predict(fit, field) - log(field$z))
})

test_that("offset() and the argument add up, in the fit and in new rows", {
  fit <- quick_bart(y ~ x + offset(z), field, offset = x, x.test = field, offset.test = field$x)
  expect_equal(fit$offset, field$z + field$x)
  expect_equal(predict(fit, field, offset = field$x), fitted(fit), tolerance = 1e-6)
  expect_equal(fit$yhat.test.mean, fitted(fit), tolerance = 1e-6, ignore_attr = "names")
  expect_refused(predict(fit, field), "needs one too")
})

test_that("thousands of columns need no stats::terms()", {
  skip_on_cran()
  set.seed(1)
  wide <- as.data.frame(matrix(runif(20 * 5001), 20))
  fit <- quick_bart(V1 ~ ., wide)
  expect_same_draws(fit, quick_bart(wide[-1], wide$V1))
  expect_same_draws(fit, quick_bart(formula(fit), wide))
  expect_length(predict(fit, wide), 20)
  expect_length(labels(terms(fit)), 5000)
  smaller <- update(bart(V1 ~ ., wide, ntree = 1, ndpost = 1, nskip = 0), . ~ . - V2)
  expect_identical(colnames(smaller$varcount), names(wide)[-(1:2)])
  expect_lt(max(nchar(capture.output(smaller))), 200)
})

test_that("formulas that cannot be fitted are refused with their cause", {
  expect_snapshot({
    refusal(bart("y ~ x", data = field))
    refusal(bart(~x, field))
    refusal(bart(y ~ 1, field))
    refusal(bart(y ~ x + y, field))
    refusal(bart(df ~ x, field))
    refusal(bart(y ~ x + time, field))
    refusal(bart(y ~ . - idd, field))
    refusal(bart(y ~ x + I(1:3), field))
    refusal(bart(y ~ x + offset(soil), field))
    refusal(bart(field$y ~ .))
    refusal(bart(y ~ x, "field"))
    refusal(bart(y ~ x, field, subset = c(TRUE, FALSE)))
    refusal(bart(y ~ x, field, subset = 50:70))
    refusal(bart(y ~ x, field, subset = soil))
    refusal(bart(y ~ x, field, subset = x > 1))
    refusal(bart(y ~ x, field, subst = 1:30))
  })
  expect_refused(bart(y ~ absent, field), "`absent` in the formula cannot be evaluated")
})

test_that("an error numbers a row as the data do, though earlier ones were left out", {
  holes <- transform(field, y = replace(y, 2, NA), arm = 0:1, part = 1:3, score = 0.5)
  spoil <- function(name, value) replace(holes, name, list(replace(holes[[name]], 9, value)))
  expect_refused(bart(y ~ x, spoil("z", -1), weights = z), "row 9 is -1")
  expect_refused(bart(y ~ x, spoil("z", NA), weights = z), "row 9 is NA")
  expect_refused(bart(y ~ x + offset(log(z)), spoil("z", 0)), "row 9 is -Inf")
  expect_refused(bart(y ~ x, spoil("y", Inf)), "row 9 is Inf")
  expect_refused(bart(y ~ x, spoil("y", NA), subset = -2, na.action = na.pass), "in row 9")
  expect_refused(bart(addNA(soil) ~ x, spoil("soil", NA), subset = -2), "in row 9")
  expect_refused(bart_cv(y ~ x, spoil("part", NA), folds = part), "in row 9")
  expect_refused(bart_causal(y ~ x, spoil("score", 1), "arm", "score"), "row 9 is 1")
  third <- function() bart_causal(y ~ x, spoil("arm", 2), "arm", weights = as.numeric(arm < 2))
  expect_refused(third(), "row 9 is 2")
  expect_refused(third(), "`subset`")
})

test_that("offsets and weights for the training rows may cover those that were left out", {
  holes <- transform(field, y = replace(y, c(2, 5), NA))
  fit <- quick_bart(y ~ x, holes, weights = z, offset = z, na.action = na.exclude)
  ends <- function(...) {
    predict(fit, ..., interval = "prediction", offset = 2 * holes$z, weights = holes$x)
  }
  expect_equal(ends()[-c(2, 5), ], ends(holes)[-c(2, 5), ], tolerance = 1e-6)
  expect_equal(
    bart_scenarios(fit, list(x = 0.5), offset = holes$z),
    bart_scenarios(fit, list(x = 0.5))
  )
})
