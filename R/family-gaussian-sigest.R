# The rough estimate of sigma that places its prior.

# Least squares costs rows * columns^2, so it gets at most this much, and at most this many rows.
sigest_budget <- 2e7
sigest_rows <- 1e4

# `x` is the encoded matrix, and `linear` says which of its columns can enter a regression.
estimate_sigma <- function(x, y, weights, linear) {
  unit <- max(y) - min(y)
  y <- (y - min(y)) / unit
  root_weights <- sqrt(weights %||% rep(1, length(y)))
  intercept_only <- residual_sd(matrix(root_weights), y * root_weights)
  count <- min(length(y), sigest_rows, sigest_budget %/% sum(linear)^2)
  subsampled <- count < length(y)
  fewest <- if (subsampled) 2 * sum(linear) else sum(linear) + 3
  if (count < fewest) {
    return(unit * intercept_only)
  }
  rows <- if (subsampled) unique(spread_rows(seq_along(y), count)) else seq_along(y)
  design <- vapply(which(linear), function(j) centre_column(x[rows, j]), numeric(length(rows)))
  fitted <- residual_sd(cbind(1, design) * root_weights[rows], (y * root_weights)[rows])
  unit * if (is.finite(fitted) && fitted > 1e-10 * intercept_only) fitted else intercept_only
}

residual_sd <- function(design, y) {
  fit <- stats::.lm.fit(design, y)
  sqrt(sum(fit$residuals^2) / (length(y) - fit$rank))
}

# Centred and brought within [-1, 1], so that a column's units cannot make it look collinear. An
# infinity counts as the extreme finite value, and a missing value as the mean.
centre_column <- function(values) {
  ends <- c(min(values), max(values))
  if (!all(is.finite(ends))) {
    finite <- values[is.finite(values)]
    ends <- range(finite, if (length(finite) == 0) 0)
    values <- pmin(pmax(values, ends[[1]]), ends[[2]])
    values[is.na(values)] <- if (length(finite) == 0) 0 else mean(finite)
  }
  halves <- ends / 2
  if (ends[[1]] == ends[[2]]) 0 * values else (values - sum(halves)) / (halves[[2]] - halves[[1]])
}
