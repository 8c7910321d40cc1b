# Finds the responses that lie far from the others, and those of them that the predictors explain.

# A value is never far unless it is this many times as far out as the rest.
least_wild_ratio <- 2

# A tail like that of the rest must reach a wild value in under one sample in this many.
wild_odds <- 1000

# Few rows place that tail poorly, so it never counts as reaching over this many times as far.
sure_wild_ratio <- 50

# From the median, with their signs. A light row may lie further out, so its own counts for less.
median_deviations <- function(y, weights) (y - stats::median(y)) * light_scales(weights)

# The noise of a row of `usual` weight over that of each row, up to 1.
light_scales <- function(weights, usual = stats::median) {
  if (is.null(weights)) {
    return(1)
  }
  ifelse(weights > 0, sqrt(pmin(weights / usual(weights[weights > 0]), 1)), 0)
}

# The tail is that of both sides together or of a value's own. The second finds a negative code in a
# response that is skewed to the right.
is_wild <- function(deviations) {
  distances <- abs(deviations)
  used <- distances[distances > 0]
  most <- most_wild(length(used) + 1)
  if (most == 0) {
    return(logical(length(distances)))
  }
  top <- largest_values(used, most + 1)
  wild <- distances > least_wild_ratio * top[[most + 1]]
  if (!any(wild)) {
    return(wild)
  }
  both <- wild_distance(used, most)
  sides <- vapply(c(-1, 1), \(side) wild_distance(distances[side * deviations > 0], most), 0)
  wild <- wild & distances > pmin(both, sides[1 + (deviations > 0)])
  # The last gap that is wide enough parts the wild values from the rest.
  top <- top[seq_len(sum(wild) + 1)]
  wide <- which(top[-length(top)] > least_wild_ratio * top[-1])
  wild & distances >= min(top[wide], Inf)
}

# One row in a hundred, or three if that is no more than one in ten.
most_wild <- function(count) min(max(ceiling(count / 100), 3), count %/% 10)

# The `count` largest of some `values`, from the largest down.
largest_values <- function(values, count) {
  first <- length(values) - count + 1
  largest <- sort.int(values, partial = first)[first:length(values)]
  sort.int(largest, decreasing = TRUE, method = "quick")
}

# Values beyond this are wild. For each number of values that might be, a Pareto tail is fitted to
# those next in line by Hill's method: with the distances in falling order, i * log(d[i] / d[i + 1])
# are independent exponentials whose mean is the tail's index. Of the i values above d[i + 1], the
# largest then passes d[i + 1] * (i * odds)^index once in `odds` samples.
wild_distance <- function(distances, most) {
  if (length(distances) < 9) {
    return(Inf)
  }
  wild <- seq_len(min(most, length(distances) %/% 3))
  used <- pmin(pmax(wild, 30), max(length(distances) %/% 5, 5))
  top <- largest_values(distances, max(wild + used) + 1)
  sums <- cumsum(-diff(log(top)) * seq_len(length(top) - 1))
  index <- (sums[wild + used] - sums[wild]) / used
  min(top[wild + 1] * pmin((wild * wild_odds)^index, wild * sure_wild_ratio))
}

# Values beyond this do not set the prior of a Student-t fit. They include all that are wild.
far_distance <- function(distances) {
  distances <- distances[distances > 0]
  count <- max(most_wild(length(distances) + 1), length(distances) %/% 20) + 1
  if (count > length(distances)) {
    Inf
  } else {
    least_wild_ratio * largest_values(distances, count)[[count]]
  }
}

# `far`, less the rows that lie together in a box of the predictors' `columns`.
unexplained <- function(far, columns, most_boxes = 10) {
  columns <- lapply(columns, function(column) {
    if (is_categorical(column) && !is.ordered(column)) {
      factor(column, exclude = NULL)
    } else {
      replace(as_double(column), is.na(column), -Inf)
    }
  })
  rows <- seq_along(far)
  for (attempt in seq_len(most_boxes)) {
    box <- find_box(far, columns, rows)
    if (is.null(box)) {
      break
    }
    far[box] <- FALSE
    rows <- setdiff(rows, box)
  }
  far
}

# The `rows` that meet up to three conditions, if at least two and a third of them are `far`, and
# the search would find so many by chance under once in a hundred times.
find_box <- function(far, columns, rows) {
  box <- rows
  total <- sum(far[rows])
  if (total < 2) {
    return(NULL)
  }
  log_tries <- 0
  for (step in 1:3) {
    # The first condition keeps an end of a column. A later one can close an interval anywhere.
    log_tries <- log_tries + log(2 * length(columns) * if (step == 1) total else length(box))
    best <- lapply(columns, function(column) best_condition(column[box], far[box]))
    best <- best[[which.min(vapply(best, `[[`, 0, "log_chance"))]]
    box <- box[best$meets()]
    found <- sum(far[box])
    chance <- log_chance(found, length(box), total, length(rows))
    if (found > 1 && 3 * found >= length(box) && chance + log_tries < log(0.01)) {
      return(box)
    }
  }
}

# That `size` random rows of `count` hold at least `found` of the `total` that are far.
log_chance <- function(found, size, total, count) {
  stats::phyper(found - 1, total, count - total, size, lower.tail = FALSE, log.p = TRUE)
}

# The level, or the side of a cut, that holds the most surprising number of `far` rows. `meets()`
# says which rows do.
best_condition <- function(values, far) {
  if (is.factor(values)) {
    sizes <- function(values) tabulate(values, nlevels(values))
    meets <- function(at) as.integer(values) == at
  } else {
    cuts <- sort(unique(values[far]))
    sizes <- function(values) {
      passed <- function(open) findInterval(values, cuts, left.open = open)
      at_most <- cumsum(tabulate(passed(TRUE) + 1, length(cuts)))
      c(at_most, rev(cumsum(rev(tabulate(passed(FALSE), length(cuts))))))
    }
    meets <- function(at) {
      if (at <= length(cuts)) values <= cuts[[at]] else values >= cuts[[at - length(cuts)]]
    }
  }
  chances <- log_chance(sizes(values[far]), sizes(values), sum(far), length(far))
  list(log_chance = min(chances), meets = function() meets(which.min(chances)))
}
