rows <- study_rows()
fit <- quick_causal(y ~ ., rows, "drug")

test_that("the effects are recovered under confounding", {
  fit <- quick_causal(y ~ ., rows, "drug", ntree = 100, ndpost = 300, nskip = 300)
  expect_gt(diff(tapply(rows$y - 3 * rows$drug, rows$drug, mean)), 2)
  expect_lt(max(abs(bart_effect(fit, by = "region")$estimate - c(2, 5, 2))), 0.6)
  expect_gt(cor(fit$propensity, plogis((rows$age - 45) / 10)), 0.9)
})

test_that("the treatment is no predictor, however it is written or coded", {
  expect_identical(fit$encoding$names, c("age", "region", "income", "propensity"))
  expected <- bart_effect(fit)$estimate
  same <- function(...) expect_identical(bart_effect(quick_causal(...))$estimate, expected)
  same(y ~ drug + age + region + income, rows, "drug")
  same(y ~ . - drug, rows, drug)
  codings <- list(
    rows$drug == 1,
    rows$drug + 1,
    c("control", "treated")[rows$drug + 1],
    factor(rows$drug, c(0, 9, 1), c("placebo", "unused", "active"))
  )
  for (coding in codings) {
    same(y ~ ., replace(rows, "drug", list(coding)), "drug")
  }
  fit <- quick_causal(y ~ ., replace(rows, "drug", list(coding)), "drug")
  expect_output(print(fit), "Treated: drug = \"active\", in \\d+ rows; control: \"placebo\"")
})

test_that("predictions recompute the score, also when a variable is held", {
  expect_equal(unname(predict(fit, rows, draws = TRUE)), fit$yhat.train, tolerance = 1e-6)
  at <- list(age = c(25, 65), drug = 0:1)
  expect_equal(table_draws(bart_scenarios(fit, at)), brute_force(fit, rows, at))
  expect_equal(
    table_draws(bart_contrast(fit, list(drug = 0:1))),
    table_draws(bart_effect(fit)),
    tolerance = 1e-6
  )
  expect_identical(unname(is.na(suppressMessages(predict(fit, rows[c(1, NA), ])))), c(FALSE, TRUE))
  gappy <- quick_causal(y ~ income, rows, "drug")
  expect_error(predict(gappy, data.frame(income = NA, drug = NA)), "`drug` must be")
  expect_error(predict(fit, rows[-4]), "lacks the column `drug`")
  expect_error(predict(fit, transform(rows, drug = 2)), "`drug` must be \"0\" or \"1\"")
})

test_that("a given score is used as it is, from a column or a vector", {
  scored <- transform(rows, chance = plogis((age - 45) / 10))
  by_name <- quick_causal(y ~ ., scored, "drug", "chance")
  by_value <- quick_causal(y ~ ., rows, "drug", scored$chance)
  expect_identical(by_name$propensity, scored$chance)
  expect_identical(by_value$yhat.train, by_name$yhat.train)
  expect_identical(quick_causal(y ~ ., scored, "drug", chance)$yhat.train, by_name$yhat.train)
  expect_identical(
    predict(by_value, cbind(rows, propensity = scored$chance)),
    predict(by_name, scored)
  )
  expect_equal(bart_effect(by_value, newdata = rows[1:3]), bart_effect(by_name))
  expect_error(predict(by_value, rows), "lacks the column `propensity`")
})

test_that("rows that are left out take their treatment and score with them", {
  gappy <- transform(rows, y = replace(y, 1:5, NA), drug = replace(drug, 1, NA))
  score <- replace(plogis((rows$age - 45) / 10), 2, NA)
  kept <- !is.na(gappy$y) & rows$age > 25
  expected <- quick_causal(y ~ ., rows[kept, ], "drug", score[kept])$yhat.train
  expect_identical(
    quick_causal(y ~ ., gappy, "drug", score, subset = age > 25)$yhat.train,
    expected
  )
  weighted <- quick_causal(y ~ ., rows, "drug", weights = as.numeric(kept))
  plain <- quick_causal(y ~ ., rows[kept, ], "drug", weights = rep(1, sum(kept)))
  expect_equal(bart_effect(weighted, "att")$estimate, bart_effect(plain, "att")$estimate)
})

test_that("the effect depends on its moderators alone", {
  fit <- quick_causal(y ~ poly(age, 2) + region + log(income), rows, "drug", moderators = ~income)
  arms <- arm_draws(fit, rows)
  found <- bart_effect(fit, each = TRUE, newdata = rows["income"])
  expect_equal(table_draws(found), arms[[2]] - arms[[1]], tolerance = 1e-5)
  expect_identical(bart_importance(bart_effect_forest(fit))$variable, "income")
})

test_that("the effect's forest answers as the contrast does", {
  effect <- bart_effect_forest(fit)
  expect_output(print(effect), "Moderators: age, region, income")
  found <- pdbart(effect, xind = "age", levs = list(c(30, 60)), pl = FALSE)$fd[[1]]
  contrast <- bart_contrast(fit, list(drug = 0:1), at = list(age = c(30, 60)))
  expect_equal(found, table_draws(contrast), tolerance = 1e-5)
  expect_setequal(bart_trees(effect, 1)$tree, 1:10)
  expect_true(all(bart_interactions(effect)$variable1 %in% names(rows)[1:3]))
  expect_error(bart_extend(effect), "only the forest")
})

test_that("a fit can be updated and extended", {
  set.seed(1)
  fit <- bart_causal(y ~ age, rows, "drug", ntree = 4, ndpost = 20, nskip = 5, nthread = 1)
  expect_identical(update(fit, . ~ . + region)$encoding$names, c("age", "region", "propensity"))
  expect_equal(nrow(table_draws(bart_effect(bart_extend(fit, 20)))), 40)
})

test_that("bad input is named", {
  refused <- function(words, ..., formula = y ~ ., data = rows, treatment = "drug") {
    expect_error(bart_causal(formula, data, treatment, ...), words, class = "rustbart_error")
  }
  refused("`drug` must have two values, but it has 1", data = rows[rows$drug == 1, ])
  refused("`region` must have two values, but it has 3", treatment = "region")
  refused("`drug` is missing in 1 row, first in row 7", data = within(rows, drug[7] <- NA))
  refused("Did you mean `drug`", treatment = "drugs")
  refused("name of a column", treatment = rows$drug)
  refused("`age` must be above 0 and below 1", propensity = "age")
  refused("`propensity` must be above 0 and below 1, but row 2", propensity = rep(c(0.5, 1), 150))
  refused("`propensity` must be above 0 and below 1, but row 2", propensity = rep(c(0.5, NA), 150))
  refused("`propensity` has 2 values", propensity = c(0.2, 0.4))
  refused("`region` must be numeric", propensity = "region")
  refused("`drug` cannot be part of a term", formula = y ~ age * drug)
  refused("`drug` cannot be part of a term", formula = y ~ age + offset(drug))
  refused("`moderators` names `height`", moderators = "height")
  refused("at least one predictor", moderators = character())
  refused("`monotone` cannot", monotone = c(age = 1))
  refused("`keeptrees`", keeptrees = FALSE)
  refused("Did you mean `moderators`", moderaters = "age")
  refused("region", formula = region ~ age)
  expect_error(bart_causal(y ~ ., rows), "needs a `formula`")
})

test_that("a log exposure is not added to counts unless the family says so", {
  rows <- transform(study_rows(), visits = round(abs(y)))
  formula <- visits ~ region + offset(log(age))
  expect_refused(quick_causal(formula, rows, "drug"), "counts with a log offset")
  expect_equal(quick_causal(formula, rows, "drug", family = "gaussian")$offset, log(rows$age))
  rows$visits[[1]] <- NA
  expect_refused(quick_causal(formula, rows, "drug", na.action = na.pass), "is missing in 1 row")
})
