rows <- mixed_rows()
model <- y ~ log(a) + b + soil + gap + wet + day + offset(log(time))
fit <- quick_bart(model, rows)
probit <- quick_bart(model, transform(rows, y = y > 8))

draws_of <- function(fit, rows) unname(predict(fit, rows, draws = TRUE))

test_that("subgroups and weights give weighted averages, and missing values their own", {
  changes <- draws_with(fit, rows, list(a = 3)) - draws_with(fit, rows, list(a = 1))
  found <- bart_contrast(fit, list(a = c(1, 3)), by = c("soil", "wet"), weights = rows$b)
  expect_identical(found$soil, factor(rep(c("clay", "loam", "sand", NA), 2)))
  expect_identical(found$wet, rep(c(FALSE, TRUE), each = 4))
  expected <- sapply(1:8, function(j) {
    weights <- rows$b * (rows$soil %in% found$soil[[j]] & rows$wet == found$wet[[j]])
    changes %*% weights / sum(weights)
  })
  expect_equal(table_draws(found), expected)
  again <- bart_contrast(fit, list(a = c(1, 3)), NULL, rows, by = ~ soil + wet, weights = "b")
  expect_equal(again, found)
})

test_that("subgroups go by observed values, also of a held variable or another column", {
  found <- bart_scenarios(probit, list(wet = TRUE, b = 0:1), rows, by = c("wet", "grade"))
  expect_named(found, c("wet", "b", "wet.1", "grade", "estimate", "lwr", "upr"))
  own <- rows[!rows$wet & rows$grade == "mid", ]
  expect_equal(
    table_draws(found[!found$wet.1 & found$grade == "mid", ]),
    brute_force(probit, own, list(wet = TRUE, b = 0:1))
  )
})

test_that("ratios are taken between the averages, or the rows, of each draw", {
  sides <- lapply(0:1, function(b) unname(draws_with(probit, rows, list(b = b))))
  for (scale in c("ratio", "odds")) {
    of <- if (scale == "odds") function(p) p / (1 - p) else identity
    found <- bart_contrast(probit, list(b = 0:1), scale = scale)
    expected <- of(rowMeans(sides[[2]])) / of(rowMeans(sides[[1]]))
    expect_equal(c(table_draws(found)), expected)
    expect_equal(found$prob.positive, mean(expected > 1))
    each <- bart_contrast(probit, list(b = 0:1), each = TRUE, scale = scale, level = 0.5)
    expected <- of(sides[[2]]) / of(sides[[1]])
    expect_equal(each$upr, apply(expected, 2, quantile, 0.75, names = FALSE))
    expect_equal(each$prob.positive, colMeans(expected > 1))
  }
  centred <- quick_bart(I(y - mean(y)) ~ a + b, rows)
  expect_error(bart_contrast(centred, list(b = 0:1), scale = "ratio"), "above zero")
  expect_message(
    each <- bart_contrast(centred, list(b = 0:1), each = TRUE, scale = "ratio"),
    "sign"
  )
  ratios <- draws_with(centred, rows, list(b = 1)) / draws_with(centred, rows, list(b = 0))
  expect_identical(is.na(each$estimate), unname(colSums(ratios <= 0) > 0))
})

test_that("a function is applied to the observed values, through terms and offsets", {
  observed <- draws_of(fit, rows)
  changes <- list(a = function(x) x + 1, time = function(x) 2 * x, day = function(x) x - 50)
  for (name in names(changes)) {
    moved <- draws_of(fit, replace(rows, name, list(changes[[name]](rows[[name]]))))
    expect_equal(c(table_draws(bart_contrast(fit, changes[name]))), rowMeans(moved - observed))
    each <- bart_contrast(fit, changes[name], newdata = rows, each = TRUE)
    expect_equal(table_draws(each), moved - observed)
  }
  found <- bart_scenarios(fit, list(a = list(identity, 2, function(x) x * 2, root = sqrt)))
  expect_identical(found$a, c("observed", "2", "a * 2", "root"))
  expect_equal(table_draws(found)[, 4], rowMeans(draws_of(fit, transform(rows, a = sqrt(a)))))
  x <- cbind(a = rows$a, b = rows$b)
  plain <- quick_bart(x, rows$y)
  expect_equal(
    bart_contrast(plain, list(b = function(x) x / 2))$estimate,
    mean(predict(plain, cbind(a = rows$a, b = rows$b / 2)) - predict(plain, x))
  )
})

test_that("a missing value of the varied column is never an effect of zero", {
  vary <- list(gap = function(x) x + 1)
  known <- !is.na(rows$gap)
  expect_message(found <- bart_contrast(fit, vary), "`gap` is missing in 30 rows")
  expect_equal(found$estimate, bart_contrast(fit, vary, newdata = rows[known, ])$estimate)
  expect_message(each <- bart_contrast(fit, vary, each = TRUE), "30 rows")
  expect_identical(is.na(each$estimate), !known)
  expect_equal(mean(each$estimate[known]), found$estimate)
  expect_equal(colMeans(table_draws(each)), each$estimate)
  expect_silent(on_null_device(plot(each)))
  expect_error(bart_contrast(fit, vary, newdata = rows[!known, ]), "missing in every row")
  expect_silent(bart_contrast(fit, list(gap = function(x) replace(x, is.na(x), 0))))
})

test_that("the Monte Carlo error allows for dependence within chains, and gaps between them", {
  set.seed(1)
  error <- function(draws) {
    summarise_changes(draws, list(level = 0.95, chain = rep(1:4, each = nrow(draws) / 4)))$mcse
  }
  for (memory in c(0, 0.9)) {
    draws <- replicate(300, c(stats::filter(rnorm(1000), memory, "recursive")))
    expect_equal(mean(error(draws)) / sd(colMeans(draws)), 1, tolerance = 0.25)
  }
  apart <- replicate(300, rep(rnorm(4), each = 250) + rnorm(1000))
  expect_equal(mean(error(apart)) / sd(colMeans(apart)), 1, tolerance = 0.15)
  each <- bart_contrast(fit, list(b = 0:1), each = TRUE)
  expect_equal(each$mcse, error(table_draws(each)))
})

test_that("rows with several values get a contrast for each", {
  fit <- quick_bart(grade ~ a + b, rows)
  sides <- lapply(0:1, function(b) draws_with(fit, rows[1:4, ], list(b = b)))
  each <- bart_contrast(fit, list(b = 0:1), newdata = rows[1:4, ], each = TRUE)
  expect_identical(each$outcome, rep(levels(rows$grade), each = 4))
  expect_equal(table_draws(each), matrix(sides[[2]] - sides[[1]], ncol = 12))
  expect_equal(each$estimate, colMeans(table_draws(each)))
  apart <- bart_contrast(fit, list(b = 0:1), newdata = rows[1:4, ], by = "a")
  expect_equal(apart$estimate, each$estimate[order(rep(1:3, each = 4), rows$a[each$row])])
})

test_that("bad subgroups, weights, scales and functions are named", {
  contrast <- function(...) bart_contrast(fit, list(b = 0:1), ...)
  expect_error(contrast(by = "soils"), "Did you mean `soil`")
  expect_error(contrast(by = "grade"), "give the data as `newdata`")
  expect_error(contrast(by = 1), "`by` must be names")
  expect_error(contrast(by = "wet", weights = 0 + rows$wet), "wet is FALSE has no rows")
  expect_error(contrast(weights = 1:2), "`weights` has 2 values")
  expect_error(contrast(weights = -rows$b), "must not be negative")
  expect_error(contrast(weights = 0 * rows$b), "above zero")
  expect_error(contrast(weights = rows$b, each = TRUE), "cannot go with")
  expect_error(contrast(scale = "odds"), "needs probabilities")
  expect_error(bart_contrast(probit, list(b = 0:1), type = "link", scale = "ratio"), "no meaning")
  expect_error(bart_contrast(fit, list(gap = function(x) x + sd(x))), "na.rm")
  expect_error(bart_contrast(fit, list(b = range)), "each of the 120 rows")
  expect_error(bart_contrast(fit, list(b = function(x) stop("{no}"))), "failed: {no}", fixed = TRUE)
  expect_error(bart_contrast(fit, list(soil = toupper)), "has no level")
})
