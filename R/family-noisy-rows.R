# Finds the rows of so little weight that their noise, and not f(x), has put them far out. They are
# fitted as any others, but would stretch the range that the prior on f(x) covers.

# A row is light if its noise is this many times that of the median row, or of a heavy one.
light_noise <- 7

# The weight that half of the rows reach, or a tenth if those are enough to show the range.
heavy_weight <- function(weights) {
  weights <- sort(weights[weights > 0], decreasing = TRUE)
  weights[min(max(30, length(weights) %/% 10), ceiling(length(weights) / 2))]
}

# Their numbers, given a response `y` for each row of `data`. `open` is 1 where the response is only
# known to lie above that, and -1 where below.
noisy_rows <- function(y, data, open = 0) {
  if (is.null(data$weights)) {
    return(integer())
  }
  beside <- function(usual) noisy_beside(light_scales(data$weights, usual), y, data, open)
  union(beside(stats::median), beside(heavy_weight))
}

noisy_beside <- function(scales, y, data, open) {
  light <- scales < 1 / light_noise & is.finite(y)
  if (!any(light) || !any(!light & is.finite(y))) {
    return(integer())
  }
  ends <- range(y[!light], finite = TRUE)
  # The others reach to a half on either side.
  places <- (y - sum(ends / 2)) / diff(ends)
  far <- light & is.finite(places) & abs(places) > 1 & abs(places) * scales < 1
  high <- open > 0 | (open == 0 & y > stats::median(y[!light]))
  if (any(far) && !is_signal(light, high, encoded_columns(data))) which(far) else integer()
}

# Weights often fall as the mean grows. Then the `light` rows lie more on one side than noise would
# put them, or the predictors' `columns` tell which are `high`.
is_signal <- function(light, high, columns) {
  is_explained <- function(marked, columns) !identical(unexplained(marked, columns), marked)
  fewer <- min(sum(high[light]), sum(!high[light]))
  if (stats::pbinom(fewer, sum(light), 0.5) < 0.001) {
    TRUE
  } else if (fewer == 0) {
    is_explained(light, columns)
  } else {
    is_explained(high[light], lapply(columns, `[`, light))
  }
}

encoded_columns <- function(data) matrix_columns(cbind(data$x, data[["z"]]))

without_rows <- function(data, numbers) {
  if (length(numbers) > 0) {
    parts <- intersect(c("x", "z", "y", "weights", "offset"), names(data))
    data[parts] <- lapply(data[parts], take_rows, seq_len(NROW(data$y))[-numbers])
  }
  data
}
