schools <- school_rows()

test_that("each form of term gives the effects that it does in lme4", {
  parameters_of <- function(formula) colnames(fit_groups(formula, schools)$parameters)[-1]
  expect_equal(parameters_of(y ~ x + (1 | school)), "sd[school]")
  expect_equal(
    parameters_of(y ~ x + (time | school)),
    c("sd[school]", "sd[school:time]", "cor[school:time]")
  )
  expect_equal(parameters_of(y ~ x + (time || school)), c("sd[school]", "sd[school:time]"))
  expect_equal(parameters_of(y ~ x + (0 + time | school)), "sd[school:time]")
  expect_equal(parameters_of(y ~ x + (1 | school / class)), c("sd[school]", "sd[class:school]"))
  expect_equal(parameters_of(y ~ x + (1 | school) + (1 | rater)), c("sd[rater]", "sd[school]"))
  expect_equal(
    parameters_of(y ~ x + (0 + factor(class) | school))[1:2],
    c("sd[school:factor(class)1]", "sd[school:factor(class)2]")
  )
  expect_equal(
    parameters_of(y ~ x + (1 | rater) + (0 + time + x | rater)),
    c("sd[rater]", "sd[rater:time]", "sd[rater:x]", "cor[rater:time:x]")
  )
})

test_that("spellings of one model give the same draws", {
  same <- function(a, b) expect_same_draws(fit_groups(a, schools), fit_groups(b, schools))
  same(y ~ x + (time | school), y ~ (1 + time | school) + x)
  same(y ~ x + (time || school), y ~ x + (0 + time | school) + (1 | school))
  same(y ~ x + (time - 1 | school), y ~ x + (0 + time | school))
  same(y ~ x + (1 | school / class), y ~ x + (1 | school:class) + (1 | school))
  same(y ~ x + (1 | school), y ~ x + (1 | factor(school)))
  same(y ~ x + (1 | school:class), y ~ x + (1 | interaction(school, class)))
  same(y ~ . + (time | school / class), y ~ rater + time + x + private + (time | school / class))
})

test_that("a logical or inside a function is no group term", {
  fit <- fit_groups(y ~ I(private | x > 0.5), schools)
  expect_equal(colnames(fit$parameters), "sigma")
})

test_that("formula() and update() keep group terms, and terms() leaves them out", {
  fit <- bart(y ~ x + (time | school), schools, ntree = 5, ndpost = 8, nthread = 1)
  expect_equal(deparse1(formula(fit)), "y ~ x + (time | school)")
  expect_equal(attr(terms(fit), "term.labels"), "x")
  expect_named(model.frame(fit), c("y", "x", "school", "time"))
  expect_equal(model.matrix(fit, schools["x"]), model.matrix(fit))
  changed <- update(fit, . ~ . - (time | school) + (1 | rater) + time)
  expect_equal(deparse1(formula(changed)), "y ~ x + time + (1 | rater)")
})

test_that("a slope's function is replayed with what it learned in training", {
  fit <- fit_groups(y ~ time + (poly(time, 2) | school), schools)
  expect_equal(predict(fit, schools[7, ]), fitted(fit)[7], tolerance = 1e-5)
  expect_no_error(posterior::as_draws_rvars(fit))
})

test_that("names that are not syntactic stay text", {
  rows <- stats::setNames(schools[c("y", "school", "time")], c("y", "my {school}", "t %s"))
  fit <- fit_groups(y ~ . + (`t %s` || `my {school}`), rows)
  expect_equal(colnames(fit$parameters)[[2]], "sd[my {school}]")
  rows[[2]] <- "{new}"
  expect_message(predict(fit, rows), "{new}", fixed = TRUE)
})

test_that("syntax that is lacking is refused, and the term is named", {
  expect_snapshot({
    refusal(bart(y ~ x + 1 | school, schools))
    refusal(bart(y ~ x * (1 | school), schools))
    refusal(bart(y ~ x + ar1(0 + time | school), schools))
    refusal(bart(y ~ x + (1 | school + rater), schools))
    refusal(bart(y ~ x + (1 | a | school), schools))
    refusal(bart(y ~ x + (. | school), schools))
    refusal(bart(y ~ x + (0 | school), schools))
    refusal(bart(y ~ x + (1 | shcool), schools))
    refusal(bart(y ~ x + (y | school), schools))
    refusal(bart(y ~ x + (rank(x) | school), schools))
    refusal(bayes_ridge(y ~ x + (1 | school), schools))
  })
})
