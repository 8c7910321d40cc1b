rows <- mixed_rows()

test_that("importance is each variable's share of the splits", {
  fit <- quick_bart(y ~ poly(a, 2) + soil + I(a * b) + log(time), rows, keeptrees = FALSE)
  importance <- bart_importance(fit, level = 0.5)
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
    importance <- bart_importance(quick_bart(x, rows$y, ...))
    importance$prior[match(names(x), importance$variable)]
  }
  expect_equal(prior(), c(0.75, 0.25, 0))
  expect_equal(prior(sparse = TRUE), c(0.5, 0.5, 0))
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
