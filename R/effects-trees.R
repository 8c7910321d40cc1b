#' The trees of a fit
#'
#' Lists the nodes of some trees, in the units of the data. In one draw, the values of the leaves
#' that a row falls in add up to its f(x), before any offset. Single trees change from draw to draw
#' and mean little alone.
#'
#' Only the first forest is listed: that of the first class in a multinomial fit, and that of the
#' outcome in a causal one. Linear terms, group effects and a forest for the variance are left out.
#'
#' @inheritParams bart_scenarios
#' @param which.draws,which.trees Vectors of whole numbers, the draws and the trees within each.
#'   `NULL` means all.
#' @param x A table from `bart_trees()`, or the rows of some of its trees. `plot()` draws the first.
#' @param digits Whole number of significant digits in the leaves.
#' @return A data frame with a row for each node, parents first.
#'
#' * `draw`, `tree`, `node`: which node it is. The root is node 1.
#' * `parent`, `left`, `right`, `depth`: its neighbours, or `NA`, and the number of splits above it.
#' * `variable`: the predictor that it splits, such as `x` or `log(x)`. `NA` at a leaf.
#' * `cut`: numbers up to this go left. Logical values count as 0 and 1, dates in days and times in
#'   seconds. `NA` for a factor, and where only missing values go left.
#' * `levels`: a list: for a factor, the levels that go left.
#' * `missing.left`: whether missing values go left. `NA` where the split learned no side; see
#'   [predict.bart()].
#' * `rule`: the rows that go left, in words and with the cut rounded.
#' * `value`: at a leaf, its value on the link scale, with an equal share of the prior mean of f(x).
#' * `width`: under `smooth = TRUE`, how gradual the tree's splits on numbers are; see
#'   `vignette("model")`. A row near a cut is then shared between both sides.
#' @examples
#' set.seed(1)
#' fit <- bart(Sepal.Length ~ ., iris, ntree = 5)
#' nodes <- bart_trees(fit, which.draws = 1000, which.trees = 1)
#' nodes[c("node", "parent", "rule", "value")]
#' plot(nodes)
#' @export
bart_trees <- function(fit, which.draws = NULL, which.trees = NULL, ...) {
  check_dots_empty(...)
  fit <- check_fit(fit)
  stored <- stored_trees(fit)
  ntree <- fit$settings$ntree
  draws <- check_positions(which.draws %||% seq_along(fit$chain), length(fit$chain), "which.draws")
  trees <- check_positions(which.trees %||% seq_len(ntree), ntree, "which.trees")
  check_memory(
    200 * length(draws) * length(trees) * (1 + 2 * mean(rowSums(fit$varcount)) / ntree),
    "The table of nodes",
    "Choose fewer with {.arg which.draws} or {.arg which.trees}."
  )
  args <- list(trees = stored, which_draws = draws, which_trees = trees, nthread = 1)
  nodes <- run_core(rust_nodes, args)
  before <- cumsum(nodes$node == 1) - 1
  place <- list(
    draw = draws[before %/% length(trees) + 1],
    tree = trees[before %% length(trees) + 1],
    node = nodes$node,
    parent = nodes$parent,
    left = nodes$left,
    right = nodes$left + 1L,
    depth = nodes$depth
  )
  nodes$rules$cut[is.nan(nodes$rules$cut)] <- NA
  rules <- lapply(read_rules(nodes$rules, fit), `[`, nodes$rule)
  value <- replace(nodes$value, !is.na(nodes$rule), NA)
  widths <- tree_widths(stored, place$draw, place$tree)
  new_table(c(place, rules, list(value = value), widths), "rustbart_trees", NULL)
}

# The core's rules on encoded columns, as rules on the predictors.
read_rules <- function(rules, fit) {
  encoding <- fit$encoding
  grid <- fit$trees$grid
  variable <- encoding$variable[rules$column]
  dummy <- rules$column - match(variable, encoding$variable) + 1
  learned <- grid$flags[rules$column] != 0 | grid$levels[rules$column] > 0
  is_factor <- is_factor_type(encoding$types[variable])
  levels <- vector("list", length(variable))
  levels[is_factor] <- lapply(which(is_factor), function(rule) {
    all <- encoding$levels[[variable[[rule]]]]
    codes <- if (encoding$dummies[[variable[[rule]]]]) {
      seq_along(all) == dummy[[rule]]
    } else {
      seq_along(all)
    }
    all[c(rules$levels[[rule]], which(codes <= rules$cut[[rule]]))]
  })
  table <- list(
    variable = encoding$names[variable],
    cut = replace(rules$cut, is_factor, NA),
    levels = levels,
    missing.left = replace(rules$missing_left != 0, !learned, NA)
  )
  table$rule <- character(length(variable))
  for (same in split(seq_along(variable), variable)) {
    j <- variable[[same[[1]]]]
    table$rule[same] <- word_rules(lapply(table, `[`, same), j, fit)
  }
  table
}

# Rules on the predictor `j` in words.
word_rules <- function(rules, j, fit) {
  encoding <- fit$encoding
  name <- encoding$names[[j]]
  cuts <- rules$cut
  tests <- switch(
    encoding$types[[j]],
    factor = ,
    ordered = vapply(rules$levels, word_levels, "", encoding$levels[[j]]),
    logical = "is FALSE",
    Date = paste("<=", .Date(floor(cuts))),
    POSIXct = paste("<=", format(.POSIXct(cuts, "UTC"), "%Y-%m-%d %H:%M:%S UTC")),
    difftime = paste("<=", format_values(cuts), encoding$units[[j]]),
    paste("<=", format_values(cuts))
  )
  only_missing <- is.na(cuts) & lengths(rules$levels) == 0
  # A factor that is split by subsets has a side for missing values even if it had none.
  x <- training_rows(fit)$x
  also_missing <- rules$missing.left %in% TRUE & (is.matrix(x) || anyNA(x[[j]]))
  paste(name, ifelse(only_missing, "is NA", paste0(tests, ifelse(also_missing, ", or is NA", ""))))
}

# Names the shorter side, and at most three of its levels.
word_levels <- function(left, all) {
  negate <- length(left) > length(all) / 2
  named <- if (negate) setdiff(all, left) else left
  if (length(named) == 0) {
    return("is any level")
  }
  more <- if (length(named) > 3) paste(" and", length(named) - 3, "more")
  listed <- paste0(toString(utils::head(named, 3)), more)
  if (length(named) == 1) {
    paste(if (negate) "is not" else "is", listed)
  } else {
    paste0(if (negate) "not in {" else "in {", listed, "}")
  }
}
