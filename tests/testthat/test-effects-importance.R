rows <- mixed_rows()

test_that("an effect is the mean absolute Shapley value, with an interval from the draws", {
  fit <- quick_bart(y ~ poly(a, 2) + soil + b + gap + offset(time), rows)
  importance <- bart_importance(fit, level = 0.5)
  expect_named(importance, c("variable", "estimate", "lwr", "upr"))
  expect_setequal(importance$variable, c("a", "soil", "b", "gap"))
  expect_false(is.unsorted(-importance$estimate))
  # fmt: skip
  shap <- bart_shap(fit, draws = TRUE)[, , importance$variable]
  expect_equal(importance$estimate, unname(colMeans(abs(colMeans(shap)))))
  sizes <- apply(sweep(shap, 2:3, sign(colMeans(shap)), `*`), c(1, 3), mean)
  expect_equal(importance$upr, unname(apply(sizes, 2, quantile, 0.75)))
  expect_identical(summary(fit)$importance, bart_importance(fit))
  expect_output(print(summary(fit)), paste0("Largest effects.*: ", importance$variable[[1]]))
  expect_silent(on_null_device(plot(importance)))
})

test_that("effects average over classes, and over rows as often as they count", {
  rows$w <- rep(1:3, 40)
  fit <- quick_bart(grade ~ a + y, rows, weights = w, family = "multinomial")
  importance <- bart_importance(fit)
  expected <- apply(abs(bart_shap(fit, rows[rep(1:120, rows$w), ])), 2, mean)
  expect_equal(importance$estimate, unname(expected[importance$variable]))
})

test_that("at most 1,000 rows are used, which cover periodic data and need no random numbers", {
  chosen <- sample_rows(1:4000, 1000)
  expect_length(unique(chosen), 1000)
  expect_true(all(abs(tabulate(chosen %% 4 + 1) - 250) < 10))
  expect_length(unique(sample_rows(1:1001, 1000)), 1000)
})

test_that("a fit without trees gives splits and says so", {
  fit <- quick_bart(y ~ a + b, rows, keeptrees = FALSE)
  expect_message(importance <- bart_importance(fit), "shares of splits")
  expect_identical(importance, bart_importance(fit, type = "splits"))
  expect_refused(bart_importance(fit, type = "effect"), "keeptrees")
  expect_output(print(summary(fit)), "Share of splits")
})

test_that("noise factors rank below every true variable", {
  set.seed(1)
  data <- friedman(500, 5)
  noise <- lapply(c(f5 = 5, f8 = 8, f150 = 150), function(levels) factor(sample(levels, 500, TRUE)))
  fit <- quick_bart(data.frame(data$x, noise), data$y, ntree = 200, ndpost = 100, nskip = 200)
  expect_setequal(bart_importance(fit)$variable[1:5], paste0("x", 1:5))
})

test_that("splits are each variable's share of them", {
  fit <- quick_bart(y ~ poly(a, 2) + soil + I(a * b) + log(time), rows, keeptrees = FALSE)
  importance <- bart_importance(fit, level = 0.5, type = "splits")
  expect_setequal(importance$variable, c("a", "soil", "I(a * b)", "time"))
  expect_false(is.unsorted(-importance$estimate))
  expect_equal(sum(importance$estimate), 1)
  shares <- rowSums(fit$varcount[, startsWith(colnames(fit$varcount), "soil")]) /
    rowSums(fit$varcount)
  expect_equal(
    unlist(importance[importance$variable == "soil", -1], use.names = FALSE),
    c(mean(shares), quantile(shares, c(0.25, 0.75), names = FALSE), 3 / 7)
  )
  expect_error(bart_interactions(fit), "keeptrees = TRUE")
})

test_that("the prior share skips constants, and is even under the sparse prior", {
  x <- data.frame(soil = rows$soil, a = rows$a, constant = 1)
  prior <- function(...) {
    importance <- bart_importance(quick_bart(x, rows$y, ...), type = "splits")
    importance$prior[match(names(x), importance$variable)]
  }
  expect_equal(prior(), c(0.75, 0.25, 0))
  expect_equal(prior(sparse = TRUE), c(0.5, 0.5, 0))
})

test_that("the prior share is what a fit that ignores the data gives a favoured factor", {
  set.seed(1)
  x <- data.frame(a = runif(2000), g = factor(rep_len(1:12, 2000)))
  shares <- bart_importance(bart(x, rnorm(2000), k = 50, ndpost = 200), type = "splits")
  expect_equal(shares$prior, c(5, 1) / 6)
  expect_equal(shares$estimate, shares$prior, tolerance = 0.05)
})

test_that("interactions agree with a walk up the listed trees", {
  fit <- quick_bart(y ~ a + b + soil + site, rows, ntree = 8, ndpost = 21, power = 1)
  nodes <- bart_trees(fit)
  meets <- function(tree, pair) {
    path <- function(node) if (!is.na(node)) c(tree$variable[[node]], path(tree$parent[[node]]))
    any(vapply(tree$node, function(node) all(pair %in% path(node)), NA))
  }
  trees <- split(nodes[c("node", "parent", "variable")], nodes[c("tree", "draw")])
  interactions <- bart_interactions(fit, level = 0.77)
  expect_identical(nrow(interactions), 6L)
  for (i in 1:6) {
    pair <- c(interactions$variable1[[i]], interactions$variable2[[i]])
    shares <- colMeans(matrix(vapply(trees, meets, NA, pair), 8))
    expect_equal(
      unlist(interactions[i, -(1:2)], use.names = FALSE),
      c(mean(shares), quantile(shares, c(0.115, 0.885), names = FALSE))
    )
  }
})

test_that("a fit with nothing to split gives zero shares and no pairs", {
  fit <- quick_bart(data.frame(constant = rep(1, 120)), rows$y)
  expect_identical(bart_importance(fit)$estimate, 0)
  expect_identical(bart_importance(fit, type = "splits")$estimate, 0)
  expect_identical(dim(bart_interactions(fit)), c(0L, 5L))
})

test_that("Friedman's variables and interaction come first", {
  skip_on_cran()
  set.seed(1)
  data <- friedman(1000)
  fit <- bart(data$x, data$y, verbose = FALSE)
  expect_setequal(bart_importance(fit)$variable[1:5], paste0("x", 1:5))
  expect_identical(unlist(bart_interactions(fit)[1, 1:2], use.names = FALSE), c("x1", "x2"))
})
