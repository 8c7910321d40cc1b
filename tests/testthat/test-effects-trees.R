rows <- mixed_rows()

# The value of the leaf that each of `rows` falls in, by the documented columns alone.
leaf_values <- function(tree, rows, node = 1) {
  if (is.na(tree$variable[[node]])) {
    return(rep(tree$value[[node]], nrow(rows)))
  }
  x <- rows[[tree$variable[[node]]]]
  cut <- tree$cut[[node]]
  left <- if (is.na(cut)) x %in% tree$levels[[node]] else as.numeric(x) <= cut
  left[is.na(x)] <- tree$missing.left[[node]]
  ifelse(
    left,
    leaf_values(tree, rows, tree$left[[node]]),
    leaf_values(tree, rows, tree$right[[node]])
  )
}

test_that("leaves add up to the predictions", {
  fits <- list(
    quick_bart(y ~ . + offset(time), rows, power = 1),
    quick_bart(y ~ . + offset(time), rows, usequants = FALSE, factors = "dummies"),
    quick_bart(y > 8 ~ . + offset(time), rows, binaryOffset = 0.5, factors = "subsets")
  )
  for (fit in fits) {
    nodes <- bart_trees(fit, which.draws = c(40, 3, 17))
    for (draw in c(40, 3, 17)) {
      trees <- split(nodes[nodes$draw == draw, ], nodes$tree[nodes$draw == draw])
      sums <- Reduce(`+`, lapply(trees, leaf_values, rows))
      expect_equal(sums + rows$time, predict(fit, rows, type = "link", draws = TRUE)[draw, ])
    }
  }
})

test_that("trees can be chosen, and their links agree", {
  fit <- quick_bart(y ~ ., rows)
  all <- bart_trees(fit)
  expect_identical(sum(!is.na(all$variable)), sum(fit$varcount))
  tree <- all[
    all$draw == all$draw[which.max(all$node)] & all$tree == all$tree[which.max(all$node)],
  ]
  # A rule's words take as many digits as tell the listed cuts apart.
  exact <- setdiff(names(tree), "rule")
  chosen <- bart_trees(fit, tree$draw[[1]], tree$tree[[1]])
  expect_equal(chosen[exact], tree[exact], ignore_attr = "row.names")
  expect_identical(tree$depth[-1], tree$depth[tree$parent[-1]] + 1L)
  expect_identical(tree$parent[na.omit(tree$right)], which(!is.na(tree$right)))
  expect_error(bart_trees(fit, 41), "`which.draws` must be a whole number from 1 to 40")
  expect_error(bart_trees(fit, 1, c(1, NA)), "`which.trees`")
  expect_error(plot(tree[-2, ]), "all rows and columns")
})

test_that("rules are put in words", {
  rules <- function(name) {
    unique(na.omit(bart_trees(quick_bart(rows[name], rows$y, ntree = 50))$rule))
  }
  expect_identical(rules("wet"), "wet is FALSE")
  expect_setequal(rules("grade"), c("grade is low", "grade is not high"))
  expect_match(rules("soil"), "^soil is (NA|not (clay|loam|sand)(, or is NA)?)$")
  expect_match(rules("day"), "^day <= 2020-..-..$")
  expect_match(rules("gap"), "^gap (is NA|<= [-0-9.]+(, or is NA)?)$")
  expect_identical(word_levels(letters[1:5], letters), "in {a, b, c and 2 more}")
  expect_identical(word_levels(letters[-(1:2)], letters), "not in {a, b}")
})
