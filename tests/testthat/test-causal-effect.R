rows <- study_rows()
fits <- list(
  numbers = quick_causal(y ~ ., rows, "drug"),
  classes = quick_causal(y ~ ., transform(rows, y = y > 11), "drug")
)
fit <- fits$numbers

for (outcome in names(fits)) {
  test_that(paste("effects equal brute force for", outcome), {
    fit <- fits[[outcome]]
    arms <- arm_draws(fit, rows)
    means <- function(arm, weights) arms[[arm]] %*% weights / sum(weights)
    change <- function(weights) means(2, weights) - means(1, weights)
    same <- function(table, draws) expect_equal(table_draws(table), draws, tolerance = 1e-5)
    same(bart_effect(fit), change(rep(1, nrow(rows))))
    same(bart_effect(fit, "att"), change(rows$drug))
    same(bart_effect(fit, "atc", weights = "age"), change((1 - rows$drug) * rows$age))
    same(bart_effect(fit, "att", scale = "ratio"), means(2, rows$drug) / means(1, rows$drug))
    same(
      bart_effect(fit, "att", by = "region"),
      unname(sapply(levels(rows$region), function(own) change(rows$drug * (rows$region == own))))
    )
    each <- bart_effect(fit, "att", each = TRUE)
    expect_identical(each$row, which(rows$drug == 1))
    same(each, (arms[[2]] - arms[[1]])[, each$row])
    expect_equal(each$estimate, colMeans(table_draws(each)))
    same(bart_effect(fit, each = TRUE, newdata = rows[9:5, 1:3]), (arms[[2]] - arms[[1]])[, 9:5])
  })
}

test_that("the table says what it is for", {
  expect_output(print(bart_effect(fit, "att")), "over \\d+ treated rows.*not their population")
  expect_output(print(bart_effect(fits$classes, scale = "odds")), "Odds ratio of P\\(y = TRUE\\)")
  expect_output(print(bart_effect(quick_causal(y > 11 ~ ., rows, "drug"))), "P\\(y > 11\\)")
  expect_silent(on_null_device(plot(bart_effect(fit, by = "region"))))
  expect_silent(on_null_device(plot(bart_effect(fit, by = "region", each = TRUE))))
})

test_that("empty subgroups and bad arguments are named", {
  untreated <- transform(rows, drug = drug * (region != "west"))
  expect_error(bart_effect(fit, "att", "region", newdata = untreated), "region is west has no rows")
  expect_error(bart_effect(fit, "att", newdata = transform(rows, drug = 0)), "`drug` is 1")
  expect_error(bart_effect(fit, "att", newdata = rows[1:3]), "needs `drug`")
  expect_error(bart_effect(fit, "ace"), "`estimand` must be")
  expect_error(bart_effect(fit, scale = "odds"), "needs probabilities")
  expect_error(bart_effect(quick_bart(y ~ ., rows)), "use `bart_contrast")
})

test_that("the summary counts rows beyond the other arm's scores, and judges the effect's chains", {
  score <- ifelse(rows$drug == 1, c(0.4, 0.6), c(0.6, 0.4))
  score[which(rows$drug == 1)[1:3]] <- 0.9
  score[which(rows$drug == 0)[1:2]] <- 0.1
  fit <- quick_causal(y ~ ., rows, "drug", score, ndpost = 100, nskip = 500)
  found <- summary(fit)
  expect_identical(found$no.counterpart, c(treated = 3L, control = 2L))
  expect_identical(found$counterpart, score %in% c(0.4, 0.6))
  expect_equal(found$effects$estimate[[2]], bart_effect(fit, "att")$estimate)
  draws <- drop(as.array(bart_effect(fit)))
  expect_equal(found$diagnostics$rhat[[1]], posterior::rhat(draws))
  expect_output(print(found), "3 treated rows and 2 controls have no counterpart")
  expect_match(found$advice[[1]], "Monte Carlo error of .* effect")
})

test_that("the summary's table and its advice give one Monte Carlo error", {
  found <- summary(quick_causal(y ~ ., rows, "drug", ndpost = 200))
  expect_identical(max(found$diagnostics$error), found$error)
})

test_that("the effect is the contrast under every option and family", {
  rows$clinic <- rep(letters[1:10], 30)
  rows$trials <- rep(1:3, 100)
  rows$cured <- pmin(rows$trials, round(rows$y / 6))
  fits <- list(
    quick_causal(y ~ . - trials - cured + (1 + age | clinic), rows, "drug"),
    quick_causal(
      y ~ age + region + offset(age / 5),
      rows,
      "drug",
      weights = trials,
      variance = TRUE
    ),
    quick_causal(y ~ region + income + age, rows, "drug", moderators = "age", smooth = TRUE),
    quick_causal(y ~ age + region, rows, "drug", family = "student", factors = "subsets"),
    quick_causal(cbind(cured, trials - cured) ~ age + region, rows, "drug", family = "logit")
  )
  for (fit in fits) {
    arms <- arm_draws(fit, rows)
    counts <- if (is.matrix(fit$y)) rows$trials else rep(1, nrow(rows))
    expected <- (arms[[2]] - arms[[1]]) %*% counts / sum(counts)
    expect_equal(table_draws(bart_effect(fit)), expected, tolerance = 1e-5)
  }
  expect_error(bart_causal(y ~ age + (drug | clinic), rows, "drug"), "`drug` cannot be part")
  expect_error(bart_causal(trials ~ age, rows, "drug", family = "poisson"), "no family \"poisson\"")
})

test_that("a blank new row has no effect, and counts in no average", {
  new <- rows[1:40, ]
  new[2, ] <- NA
  for (fit in fits) {
    effect <- function(...) suppressMessages(bart_effect(fit, ...))
    arms <- suppressMessages(arm_draws(fit, new))
    expected <- colMeans(arms[[2]] - arms[[1]])
    expect_equal(effect(each = TRUE, newdata = new)$estimate, expected, tolerance = 1e-5)
    contrast <- function(...) suppressMessages(bart_contrast(fit, list(drug = 0:1), ...))$estimate
    expect_equal(contrast(newdata = new, each = TRUE), expected, tolerance = 1e-5)
    expect_equal(contrast(newdata = new), mean(expected, na.rm = TRUE), tolerance = 1e-5)
    expect_message(bart_effect(fit, newdata = new), "Every predictor is missing in 1 row")
    expect_equal(effect(newdata = new), effect(newdata = new[-2, ]))
    expect_equal(
      effect("att", "region", weights = "age", newdata = new),
      effect("att", "region", weights = "age", newdata = new[-2, ])
    )
    expect_identical(effect("att", each = TRUE, newdata = new)$row, which(new$drug == 1))
    expect_identical(effect(each = TRUE, newdata = new[2, ])$estimate, NA_real_)
    expect_refused(effect(newdata = new[2, ]), "in every row of `newdata`")
  }
  # Training rows lacked this moderator too.
  fit <- quick_causal(y ~ ., rows, "drug", moderators = "income")
  expect_false(is.na(bart_effect(fit, newdata = data.frame(income = NA))$estimate))
  expect_identical(which(is.na(bart_effect(fit, each = TRUE, newdata = new)$estimate)), 2L)
})
