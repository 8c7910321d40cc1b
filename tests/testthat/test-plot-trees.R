test_that("a tree looks as it did", {
  tree <- list(
    draw = rep(7L, 7),
    tree = rep(2L, 7),
    node = 1:7,
    parent = c(NA, 1, 1, 3, 3, 4, 4),
    left = c(2, NA, 4, 6, NA, NA, NA),
    right = c(3, NA, 5, 7, NA, NA, NA),
    depth = c(0, 1, 1, 2, 2, 3, 3),
    rule = c(
      "a <= 2",
      NA,
      "soil is not clay, or is NA",
      "site in {a, b, c and 2 more}",
      NA,
      NA,
      NA
    ),
    value = c(NA, -0.12345, NA, NA, 1, 0.5, 0.25)
  )
  expect_drawing("tree", function() plot(new_table(tree, "rustbart_trees", NULL)))
})
