# The drawing of one tree.

#' @rdname bart_trees
#' @export
plot.rustbart_trees <- function(x, digits = 3, ...) {
  digits <- check_count(digits, max = 15)
  nodes <- first_tree(x)
  leaf <- is.na(nodes$left)
  across <- node_places(nodes)
  frame <- list(
    xlim = c(0.5, sum(leaf) + 0.5),
    ylim = c(max(nodes$depth) + 0.4, -0.4),
    main = sprintf("Tree %d of draw %d", nodes$tree[[1]], nodes$draw[[1]]),
    xlab = if (nrow(nodes) > 1) "Rows that meet a rule go left" else "",
    ylab = "",
    axes = FALSE
  )
  open_plot(frame, ...)
  graphics::segments(across, nodes$depth, across[nodes$parent], nodes$depth - 1, col = "grey40")
  labels <- ifelse(leaf, vapply(nodes$value, format, "", digits = digits), nodes$rule)
  unit <- graphics::par("pin") / c(sum(leaf), max(nodes$depth) + 1)
  # A split has at least two leaves below it, and so more room than a leaf.
  for (kind in split(seq_along(leaf), leaf)) {
    is_leaf <- leaf[[kind[[1]]]]
    fitted <- fit_labels(labels[kind], unit[[1]] * if (is_leaf) 0.75 else 1.4, 0.6 * unit[[2]])
    draw_boxes(across[kind], nodes$depth[kind], fitted, if (is_leaf) "#D6EAF5" else "white")
  }
  invisible(x)
}

# The nodes of the first tree in a table, in the order of their numbers.
first_tree <- function(x) {
  needed <- c("draw", "tree", "node", "parent", "left", "right", "depth", "rule", "value")
  if (all(needed %in% names(x)) && nrow(x) > 0) {
    nodes <- x[x$draw == x$draw[[1]] & x$tree == x$tree[[1]], needed]
    nodes <- nodes[match(seq_len(max(nodes$node, nodes$right, na.rm = TRUE)), nodes$node), ]
    if (!anyNA(nodes$node)) {
      return(nodes)
    }
  }
  abort("The table must have all rows and columns of the tree to draw.")
}

# Leaves stand at 1, 2, ... from the left, and each split midway between its children.
node_places <- function(nodes) {
  splits <- which(!is.na(nodes$left))
  splits <- splits[order(nodes$depth[splits])]
  leaves <- rep(1, nrow(nodes))
  for (node in rev(splits)) {
    leaves[[node]] <- leaves[[nodes$left[[node]]]] + leaves[[nodes$right[[node]]]]
  }
  places <- rep(1, nrow(nodes))
  for (node in splits) {
    left <- nodes$left[[node]]
    places[c(left, nodes$right[[node]])] <- places[[node]] + c(0, leaves[[left]])
  }
  for (node in rev(splits)) {
    places[[node]] <- mean(places[c(nodes$left[[node]], nodes$right[[node]])])
  }
  places
}

draw_boxes <- function(x, y, fitted, fill) {
  half <- function(measure) {
    (measure(fitted$labels, cex = fitted$cex) + measure("M", cex = fitted$cex)) / 2
  }
  width <- half(graphics::strwidth)
  height <- half(graphics::strheight)
  graphics::rect(
    x - width,
    y - height,
    x + width,
    y + height,
    col = fill,
    border = "grey40",
    xpd = NA
  )
  graphics::text(x, y, fitted$labels, cex = fitted$cex, xpd = NA)
}
