rows <- mixed_rows()

# Draws by variables by values for one `row`, from predictions at every mix of it with `background`.
shapley_by_sets <- function(fit, row, background, variables) {
  count <- length(variables)
  sets <- as.matrix(expand.grid(rep(list(c(FALSE, TRUE)), count)))
  of_set <- rep(seq_len(nrow(sets)), each = nrow(background))
  mixed <- background[rep(seq_len(nrow(background)), nrow(sets)), ]
  for (j in seq_len(count)) {
    mixed[sets[of_set, j], variables[[j]]] <- row[[variables[[j]]]]
  }
  link <- suppressMessages(predict(fit, mixed, "link", draws = TRUE))
  size <- rowSums(sets)
  weights <- ifelse(sets, 1 / choose(count - 1, size - 1), -1 / choose(count - 1, size)) / count
  dim(link) <- c(nrow(link), ncol(link), length(link) / nrow(link) / ncol(link))
  apply(link, 3, `%*%`, weights[of_set, ] / nrow(background))
}

expect_brute_force <- function(fit, data, background, tolerance = 1e-9) {
  shap <- suppressMessages(bart_shap(fit, data, background, draws = TRUE))
  for (row in seq_len(nrow(data))) {
    expected <- shapley_by_sets(fit, data[row, ], background, dimnames(shap)[[3]])
    testthat::expect_equal(c(asplit(shap, 2)[[row]]), c(expected), tolerance = tolerance)
  }
}

# Predictions of these terms are rounded to steps of the response, and held in single precision.
rounding <- 1e-4

test_that("hard trees equal brute force, with factors, dates and missing values", {
  fit <- quick_bart(y ~ poly(a, 2) + soil + b + gap + site + grade + day, rows, power = 1)
  expect_brute_force(fit, rows[c(1:3, which(is.na(rows$gap))[[1]]), ], rows[11:17, ])
})

test_that("values that are missing only in new rows equal brute force", {
  fit <- quick_bart(y ~ a + b + wet, rows)
  expect_brute_force(
    fit,
    transform(rows[1:2, ], a = c(NA, Inf)),
    transform(rows[3:5, ], b = c(0, NA, 1))
  )
})

test_that("soft trees and a linear term equal brute force", {
  new <- transform(rows[1:3, ], a = c(NA, 40, 2), gap = c(1, NA, 0))
  for (smooth in c(FALSE, TRUE)) {
    fit <- quick_bart(
      y ~ a + b + gap + soil + site + wet,
      rows,
      smooth = smooth,
      linear = TRUE,
      power = 1
    )
    expect_brute_force(fit, new, rows[11:17, ], rounding)
  }
})

test_that("each class has its own values, which equal brute force", {
  rows$class <- factor(cut(rows$y, 3, c("low", "mid", "high")))
  fit <- quick_bart(class ~ a + b + soil, rows)
  expect_brute_force(fit, rows[1:2, ], rows[11:17, ])
  shap <- bart_shap(fit, interval = "credible")
  expect_equal(
    dimnames(shap)[-1],
    list(c("a", "b", "soil"), levels(rows$class), c("fit", "lwr", "upr"))
  )
  expect_named(attr(shap, "baseline"), levels(rows$class))
})

test_that("group intercepts and a treatment equal brute force", {
  expect_brute_force(quick_bart(y ~ a + b + (1 | site), rows), rows[1:2, ], rows[11:17, ], rounding)
  # With one score for all, the treatment is its own centred value.
  rows$score <- 0.4
  set.seed(1)
  fit <- bart_causal(y ~ a + b, rows, "wet", "score", ntree = 10, ndpost = 20, verbose = FALSE)
  expect_brute_force(fit, rows[1:3, ], rows[11:17, ], rounding)
  expect_equal(colnames(bart_shap(bart_effect_forest(fit))), c("a", "b"))
})

test_that("a group's slopes count for the group, and re.form leaves them out", {
  fit <- quick_bart(y ~ a + b + (a | site), rows)
  effects <- fitted(fit) - predict(fit, re.form = NA)
  expect_equal(bart_shap(fit)[, "site"], effects - mean(effects), tolerance = rounding)
  expect_equal(unname(bart_shap(fit, re.form = NA)[, "site"]), numeric(120))
})

test_that("deep hard trees equal brute force", {
  set.seed(4)
  data <- as.data.frame(matrix(rbinom(20000, 1, 0.85), ncol = 10))
  data$y <- (rowSums(data) == 10) + rnorm(2000, sd = 0.01)
  fit <- quick_bart(y ~ ., data, ntree = 1, ndpost = 4, nskip = 2000, base = 0.5, power = 0)
  expect_gte(max(bart_trees(fit)$depth), 10)
  expect_brute_force(fit, data[1:4, ], data[5:16, ])
})

test_that("means, intervals and draws agree, on any threads and at any instruction level", {
  data <- rows[rep(1:120, 3), ]
  fit <- quick_bart(y ~ a + b + soil + site + gap, data)
  draws <- bart_shap(fit, draws = TRUE, nthread = 1)
  expect_equal(c(bart_shap(fit)), c(colMeans(draws)))
  ends <- bart_shap(fit, interval = "credible", level = 0.8)
  # fmt: skip
  expect_equal(ends[, , "fit"], colMeans(draws))
  # fmt: skip
  expect_equal(ends[, , "upr"], apply(draws, 2:3, quantile, 0.9))
  # fmt: skip
  expect_equal(bart_shap(fit, data, data, draws = TRUE)[, , ], draws[, , ])
  expect_identical(bart_shap(fit, draws = TRUE, nthread = 2), draws)
  for (level in rust_instruction_levels()) {
    expect_identical(
      withr::with_envvar(c(RUSTBART_SIMD = level), bart_shap(fit, draws = TRUE)),
      draws
    )
  }
})

test_that("an offset has a column of its own", {
  fit <- quick_bart(y ~ a + b + offset(time), rows)
  shap <- bart_shap(fit, rows[1:4, ])
  expect_equal(unname(shap[, "(offset)"]), rows$time[1:4] - mean(rows$time))
  expect_equal(rowSums(shap) + attr(shap, "baseline"), predict(fit, rows[1:4, ]))

  fit <- quick_bart(rows[c("a", "b")], rows$y, offset = rows$time)
  expect_refused(bart_shap(fit, rows[1:4, ]), "needs one too")
  expect_refused(bart_shap(fit, background = rows), "offset.background")
  shap <- bart_shap(fit, rows[1:4, ], rows[5:6, ], offset = 3, offset.background = 1:2)
  expect_equal(unname(shap[, "(offset)"]), rep(1.5, 4))
  expect_equal(rowSums(shap) + attr(shap, "baseline"), predict(fit, rows[1:4, ], offset = 3))
})

test_that("weights that count rows weigh the background, and precisions do not", {
  rows$w <- rep(0:3, 30)
  counted <- quick_bart(wet ~ a + b, rows, weights = w)
  expect_equal(bart_shap(counted), bart_shap(counted, background = rows[rep(1:120, rows$w), ]))
  precise <- quick_bart(y ~ a + b, rows, weights = w)
  expect_equal(bart_shap(precise), bart_shap(precise, background = rows[rows$w > 0, ]))
})

test_that("rows are those of predict(), even if empty or left out", {
  rows$y[[2]] <- NA
  fit <- quick_bart(y ~ a + b, rows, na.action = na.exclude)
  total <- function(shap) rowSums(shap) + attr(shap, "baseline")
  expect_equal(total(bart_shap(fit)), predict(fit))
  new <- data.frame(a = c(2, NA), b = c(0.5, NA), row.names = c("one", "two"))
  expect_equal(total(bart_shap(fit, new)), predict(fit, new))
  expect_equal(dim(bart_shap(fit, rows[0, ])), c(0, 2))
  expect_output(print(bart_shap(fit, new)), "Baseline")
  expect_named(as.data.frame(bart_shap(fit, new)), c("a", "b"))
})

test_that("bad requests are refused", {
  fit <- quick_bart(y ~ a + b, rows)
  expect_refused(bart_shap(fit, background = rows[0, ]), "no rows")
  expect_refused(bart_shap(fit, background = rows["a"]), "background")
  expect_refused(bart_shap(fit, draws = TRUE, interval = "credible"), "combined")
  expect_refused(bart_shap(fit, level = 0.5), "interval")
  expect_refused(bart_shap(fit, backgrund = rows), "background")
  expect_refused(bart_shap(quick_bart(y ~ a, rows, keeptrees = FALSE)), "keeptrees")
  expect_refused(bart_shap(lm(y ~ a, rows)), "must be a fit")
})

test_that("a blank row is no part of the background", {
  fit <- quick_bart(y ~ a + offset(b), rows[!is.na(rows$b), ])
  some <- data.frame(a = c(2, NA, 3), b = c(0.5, NA, 0.7))
  expect_message(shap <- bart_shap(fit, some, some), "Every predictor is missing in 1 row")
  expect_equal(attr(shap, "baseline"), mean(predict(fit, some), na.rm = TRUE))
  expect_equal(shap, bart_shap(fit, some, some[-2, ]))
  expect_refused(bart_shap(fit, some, some[2, ]), "in every row of `background`")
})
