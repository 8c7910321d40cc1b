# Finds the rows of so little weight that their noise, and not f(x), has put them far out. They are
# fitted as any others, but would stretch the range that the prior on f(x) covers.

# A row is light if its noise is this many times that of the median row.
light_noise <- 7

# From this many rows on, noise would hardly put nearly all on one side.
fewest_one_sided <- 8

# Their numbers, given a response `y` for each row of `data`.
noisy_rows <- function(y, data) {
  scales <- light_scales(data$weights)
  light <- scales < 1 / light_noise & is.finite(y)
  if (!any(light) || !any(!light & is.finite(y))) {
    return(integer())
  }
  ends <- range(y[!light], finite = TRUE)
  # The others reach to a half on either side.
  places <- (y - sum(ends / 2)) / diff(ends)
  far <- light & abs(places) > 1 & abs(places) * scales < 1
  high <- y > stats::median(y[!light])
  if (any(far) && !is_signal(light, high, encoded_columns(data))) which(far) else integer()
}

# Weights often fall as the mean grows. Then the `light` rows lie on one side, or the predictors'
# `columns` tell which are `high`.
is_signal <- function(light, high, columns) {
  is_explained <- function(marked, columns) !identical(unexplained(marked, columns), marked)
  if (abs(mean(high[light]) - 0.5) < 0.3) {
    is_explained(high[light], lapply(columns, `[`, light))
  } else {
    sum(light) >= fewest_one_sided || is_explained(light, columns)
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
