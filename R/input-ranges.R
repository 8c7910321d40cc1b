# Finds new rows that lie far outside the training data.

# The share of a predictor's training range by which a value must lie beyond it.
far_share <- 0.5

flat_trees <- "Trees are flat there, so predictions follow no trend and intervals are too narrow."

# For one range, or a matrix with one in each column.
far_limits <- function(ranges) {
  ranges <- matrix(ranges, 2)
  margins <- far_share * (ranges[2, ] - ranges[1, ])
  list(low = ranges[1, ] - margins, high = ranges[2, ] + margins)
}

# A column for each predictor in `x`: its least and greatest value, or NA if it has no numbers.
predictor_ranges <- function(x, encoding) {
  if (is.matrix(x) && is.numeric(x) && nrow(x) < ncol(x)) {
    # A call for each of thousands of short columns would take as long as the fit.
    rows <- c(lapply(seq_len(nrow(x)), function(row) as.double(x[row, ])), na.rm = TRUE)
    return(rbind(do.call(pmin.int, rows), do.call(pmax.int, rows)))
  }
  ranges <- matrix(NA_real_, 2, length(encoding$names))
  for (j in which(!encoding$types %in% c("factor", "ordered", "logical"))) {
    values <- predictor_numbers(x, j, encoding)
    if (anyNA(values)) {
      values <- values[!is.na(values)]
    }
    if (length(values) > 0) {
      ranges[, j] <- c(min(values), max(values))
    }
  }
  ranges
}

predictor_numbers <- function(x, j, encoding) {
  if (is.matrix(x)) x[, j] else encode_variable(.subset2(x, j), j, 1, encoding)
}

inform_far_rows <- function(x, object) {
  ranges <- object$coverage[["ranges"]]
  if (is.null(ranges) || nrow(x) == 0 || !inherits(object, "rustbart")) {
    return(invisible())
  }
  limits <- far_limits(ranges)
  found <- predictor_ranges(x, object$encoding)
  beyond <- which(found[1, ] < limits$low | found[2, ] > limits$high)
  if (length(beyond) > 0) {
    is_far <- function(j) {
      values <- predictor_numbers(x, j, object$encoding)
      which(values < limits$low[[j]] | values > limits$high[[j]])
    }
    far <- unique(unlist(lapply(beyond, is_far))) # nolint: object_usage_linter.
    inform(
      paste(
        "{length(far)} new row{?s} {?lies/lie} far outside the training range of",
        "{.var {object$encoding$names[beyond]}}, first row {min(far)}."
      ),
      i = flat_trees
    )
  }
}

# Says what predict() would of the predictors that read only one of these held `values`, some of
# which may be lists.
inform_held <- function(values, fit) {
  sources <- predictor_sources(fit)
  for (name in names(values)) {
    positions <- which(vapply(sources, identical, NA, name))
    held <- values[[name]]
    held <- unique(if (is.list(held)) do.call(c, unname(held)) else held)
    variables <- new_frame(stats::setNames(list(held), name), length(held))
    predictors <- make_predictors(fit, positions, variables)
    found <- unlist(lapply(predictors, function(each) if (!is.numeric(each)) as.character(each)))
    inform_unused_levels(name, intersect(unlist(fit$coverage$unused[positions]), found))
    if (
      inherits(fit, "rustbart") && any(unlist(Map(is_held_far, predictors, positions, list(fit))))
    ) {
      inform("{.var {name}} is held far outside its training range.", i = flat_trees)
    }
  }
}

is_held_far <- function(values, position, fit) {
  ends <- fit$coverage[["ranges"]][, position]
  if (is.null(ends) || anyNA(ends)) {
    return(FALSE)
  }
  limits <- far_limits(ends)
  values <- encode_variable(values, position, 1, fit$encoding)
  any(values < limits$low | values > limits$high, na.rm = TRUE)
}
