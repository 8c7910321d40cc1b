# Cross-validation that holds out whole groups.

# Each row's group, if whole groups are to be held out.
held_out_groups <- function(model, folds) {
  groupings <- group_state(model)$groupings
  if (length(groupings) == 0 || length(folds) != 1) {
    return(NULL)
  }
  if (length(groupings) > 1) {
    inform(
      "The formula has several groupings, so the folds hold out single rows.",
      i = "To score new groups, give a grouping variable as {.arg folds}."
    )
    return(NULL)
  }
  count <- length(groupings[[1]]$labels)
  inform(
    "The folds hold out whole groups of {.var {names(groupings)}}, so the loss is for new groups.",
    i = if (is_number(folds) && folds > count) "There are {count} groups, and so {count} folds.",
    i = "To score new rows of known groups, give each row's fold as {.arg folds}."
  )
  group_codes(model, model$z)[[1]]
}

# The fold of each of some rows. Dealing the groups out by size keeps the folds near equal.
deal_groups <- function(codes, folds) {
  sizes <- tabulate(codes)
  dealt <- order(-sizes, sample.int(length(sizes)))
  replace(sizes, dealt, rep_len(seq_len(folds), length(sizes)))[codes]
}
