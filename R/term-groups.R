# Group effects as a kind of term. The blocks that share their factors make one grouping, which is
# one of the core's terms.

# The core's limit on the effects of one group.
most_effects <- 6

group_state <- function(model) model[["term.state"]][["groups"]]

# A fit keeps its `groupings`, coarsest first, which lets the core see that one is nested in
# another.
learn_groups <- function(model, training) {
  groups <- training$recipe$groups
  if (is.null(groups)) {
    return(NULL)
  }
  sets <- lapply(groups$blocks, function(block) sort(names(block$factors), method = "radix"))
  groupings <- lapply(unname(split(groups$blocks, match(sets, sets))), function(blocks) {
    label <- paste(unique(vapply(blocks, `[[`, "", "label")), collapse = " + ")
    in_group_term(label, {
      grouping <- learn_grouping(blocks, label, training)
      if (is.null(groups$in_fold)) {
        check_grouping(grouping, model, training)
      }
      grouping
    })
  })
  groupings <- groupings[order(vapply(groupings, function(each) length(each$labels), 0))]
  names(groupings) <- vapply(groupings, `[[`, "", "name")
  list(groupings = groupings)
}

# Groups are numbered as they first appear, so the type of their labels changes no draw. `shown` is
# their order in a table. Of the effects in `columns`, the intercept comes first.
learn_grouping <- function(blocks, label, training) {
  blocks <- blocks[order(!vapply(blocks, function(block) "(Intercept)" %in% block$owners, NA))]
  rows <- weighted_rows(training)
  factors <- take_rows(grouping_factors(blocks[[1]], training$variables), rows)
  labels <- group_labels(factors)
  missing <- training$source$rows[rows[is.na(labels)]]
  if (length(missing) > 0) {
    abort(
      "The label is missing in {length(missing)} row{?s}, first in row {missing[[1]]}.",
      i = "Leave those rows out with {.arg subset}, or give them labels."
    )
  }
  first <- which(!duplicated(labels))
  by_block <- function(name) lapply(blocks, `[[`, name)
  list(
    label = label,
    name = blocks[[1]]$name,
    blocks = blocks,
    labels = labels[first],
    shown = do.call(order, c(unname(take_rows(factors, first)), method = "radix")),
    columns = unlist(by_block("columns")),
    owners = unlist(by_block("owners")),
    block = rep(seq_along(blocks), lengths(by_block("columns")))
  )
}

check_grouping <- function(grouping, model, training) {
  rows <- weighted_rows(training)
  family <- family_of(model)
  if (!is.null(family$forests(model))) {
    abort("A model of family {.val {family$name}} has no group terms.")
  }
  if (length(grouping$labels) < 2) {
    abort("It has a single group, {.val {grouping$labels}}.", i = "Leave the term out.")
  }
  if (family$precisions && length(grouping$labels) == length(rows)) {
    abort(
      "Every group has one row, so its effect cannot be told from the noise.",
      i = "Leave the term out."
    )
  }
  reads <- unlist(lapply(grouping$blocks, function(block) block$recipe$reads))
  recipe <- model$recipe
  own <- recipe$origin[match(names(model$settings[["monotone"]]), model$encoding$names)]
  monotone <- intersect(unlist(recipe$reads[own]), reads)
  if (length(monotone) > 0) {
    abort("It reads {.var {monotone}}, so the fit could not be {.arg monotone} in that.")
  }
  check_effects(grouping, take_rows(training$variables, rows))
}

check_effects <- function(grouping, variables) {
  names <- grouping$columns
  if (anyDuplicated(names)) {
    abort(
      "It gives each group {.var {unique(names[duplicated(names)])}} twice.",
      i = "Slopes come with an intercept unless you write {.code (0 + t | g)}."
    )
  }
  if (length(names) > most_effects) {
    abort("It gives each group {length(names)} effects, and the most is {most_effects}.")
  }
  columns <- do.call(cbind, lapply(grouping$blocks, effect_columns, variables))
  constant <- apply(columns, 2, function(column) all(column == column[[1]]))
  constant <- setdiff(names[constant], "(Intercept)")
  if (length(constant) > 0) {
    abort("{.var {constant}} {?is/are} the same in every row, so there is no slope to fit.")
  }
}

# The names in `z` of the codes of grouping number `j`, and then of its columns.
grouping_z_names <- function(grouping, j) {
  sprintf("groups[%d,%d]", j, c(0L, seq_along(grouping$columns)))
}

group_owners <- function(model) {
  groupings <- group_state(model)$groupings
  columns <- Map(grouping_z_names, groupings, seq_along(groupings))
  stats::setNames(rep(as.character(names(groupings)), lengths(columns)), unlist(columns))
}

describe_groups <- function(model, data) {
  groupings <- group_state(model)$groupings
  if (length(groupings) == 0) {
    return(list())
  }
  names <- lapply(groupings, grouping_parameters)
  names <- utils::relist(make.unique(as.character(unlist(names))), names)
  lapply(seq_along(groupings), function(j) {
    z <- match(grouping_z_names(groupings[[j]], j), colnames(data$z))
    list(
      name = "groups",
      codes = z[[1]],
      columns = z[-1],
      blocks = groupings[[j]]$block,
      cutoff = sd_cutoff(family_of(model), length(groupings[[j]]$labels)),
      rescale = "class" %in% family_of(model)$types,
      names = unname(names[[j]])
    )
  })
}

# The largest standard deviation, in scales of its prior. Groups that are each all of one class
# would drive it up without end. Under a log link a new group's mean has the factor exp(sd^2 / 2),
# which with few groups would be set by the prior's tail.
sd_cutoff <- function(family, groups) {
  if (family$link_scale == "log") 4 + findInterval(groups, c(5, 8)) else 10
}

# posterior would read a comma as the start of a second index.
grouping_parameters <- function(grouping) {
  slopes <- ifelse(grouping$owners == "(Intercept)", "", paste0(":", grouping$columns))
  correlated <- outer(grouping$block, grouping$block, `==`)
  pairs <- which(correlated & upper.tri(correlated), arr.ind = TRUE)
  names <- c(
    paste0("sd[", grouping$name, slopes, "]"),
    paste0("cor[", grouping$name, slopes[pairs[, 1]], slopes[pairs[, 2]], "]", recycle0 = TRUE)
  )
  chartr(",", ";", names)
}

# Each row's group under each grouping, as numbers.
group_codes <- function(model, z) {
  groupings <- group_state(model)$groupings
  Map(
    function(grouping, j) z[, grouping_z_names(grouping, j)[[1]]],
    groupings,
    seq_along(groupings)
  )
}

# The least pooled standard deviation of `y` within groups, which sigma cannot exceed. It is
# infinite if there is none to go by.
within_group_sd <- function(model, data, y) {
  if (is.null(group_state(model))) {
    return(Inf)
  }
  weights <- row_repeats(data)
  shares <- weights / max(weights)
  unit <- diff(range(y))
  y <- (y - y[[1]]) / unit
  pooled <- function(codes) {
    codes <- match(codes, unique(codes))
    means <- rowsum(shares * y, codes) / rowsum(shares, codes)
    df <- length(y) - length(means)
    if (df >= 2) sqrt(sum(shares * (y - means[codes])^2) / df) else 0
  }
  found <- vapply(group_codes(model, data$z), pooled, 0)
  min(found[which(found > 1e-10)], Inf) * unit * sqrt(max(weights))
}

# The line for print().
report_groups <- function(fit) {
  groupings <- group_state(fit)$groupings
  counts <- vapply(groupings, function(each) length(each$labels), 0)
  if (length(counts) > 0) {
    paste(count_of(counts, "group"), "of", names(groupings), collapse = ", ")
  }
}
