# Finds the mode and curvature of a log density, whatever the scale of its parameters.
#
# Optimisers and finite differences assume parameters of size 1. So each round works in coordinates
# z, at `mode + axes %*% z`, whose unit steps change the log density by about a half. The axes are
# then turned to those of the curvature, which undoes correlation too.

# A length that stands for infinity, and can still be squared.
vast <- 1e150

# Returns the `mode` and a `root` of the covariance. `height` is -Inf outside its support.
find_peak <- function(height, start, lower, upper) {
  finite_height <- function(x) {
    value <- height(x)
    if (value == Inf) {
      abort_no_peak(if (any(x == lower | x == upper)) "boundary" else "rising")
    }
    value
  }
  mode <- start
  axes <- diag(ifelse(start == 0, 1, abs(start)), length(start))
  for (round in 1:25) {
    # A parameter can be idle until another has moved, as b is in a * exp(b * x) while a is 0.
    scaled <- scale_axes(finite_height, mode, axes)
    axes[, !is_endless(scaled)] <- scaled[, !is_endless(scaled)]
    mode <- climb(finite_height, mode, axes)
    axes <- scale_axes(finite_height, mode, axes)
    if (is_degenerate(axes) || any(abs(mode) > vast)) {
      break
    }
    shape <- measure_curvature(finite_height, mode, axes)
    if (shape$sound && is.finite(height(mode + c(axes %*% shape$newton)))) {
      # The first round's axes may lie across a narrow ridge, where the curvature loses digits.
      settled <- round > 1 && max(abs(shape$newton)) < shape$step / 1000
      mode <- mode + c(axes %*% shape$newton) * (max(abs(shape$newton)) < 1)
      if (settled) {
        return(list(mode = mode, root = axes %*% shape$root))
      }
    }
    axes <- axes %*% shape$turn
  }
  # A density that grows without limit toward a bound draws the search ever closer to it.
  left <- c((mode - lower) / (start - lower), (upper - mode) / (upper - start))
  abort_no_peak(if (any(left < 1e-12, na.rm = TRUE)) "boundary" else diagnose(height, mode, axes))
}

# The change in height at either end of each axis, in a column for each.
end_changes <- function(height, mode, axes) {
  apply(as.matrix(axes), 2, function(axis) c(height(mode - axis), height(mode + axis))) -
    height(mode)
}

# Stretches each axis by the power of two at which the change, at one end or the other, first
# reaches a half. Far from the mode that would be lost in rounding, so more is asked.
scale_axes <- function(height, mode, axes) {
  wanted <- max(0.5, 1e-8 * abs(height(mode)))
  for (j in seq_len(ncol(axes))) {
    too_long <- function(axis) {
      changes <- end_changes(height, mode, axis)
      all(is.infinite(changes)) || any(is.finite(changes) & abs(changes) > wanted)
    }
    while (!too_long(axes[, j]) && max(abs(axes[, j])) < vast) {
      axes[, j] <- axes[, j] * 2
    }
    while (too_long(axes[, j])) {
      axes[, j] <- axes[, j] / 2
    }
  }
  axes
}

is_endless <- function(axes) {
  apply(abs(axes), 2, max) >= vast
}

# Whether an axis has no end, or the parameters are correlated to within rounding.
is_degenerate <- function(axes) {
  sizes <- apply(abs(axes), 1, max)
  any(is_endless(axes), sizes == 0) || rcond(axes / sizes) < 1e-9
}

# Central differences, or one-sided ones at the edge of the support.
slopes <- function(height, mode, axes, step) {
  changes <- end_changes(height, mode, axes * step) * c(-1, 1) / step
  apply(changes, 2, function(pair) sum(pair[is.finite(pair)]) / max(sum(is.finite(pair)), 1))
}

# The shortest step along the axes that changes a parameter far from zero.
resolution <- function(mode, axes) .Machine$double.eps * max(abs(mode) / apply(abs(axes), 1, max))

climb <- function(height, mode, axes) {
  # Starting from the highest end of an axis gets off a saddle, where the slope is zero.
  changes <- end_changes(height, mode, axes)
  if (max(changes) > 0) {
    best <- arrayInd(which.max(changes), dim(changes))
    mode <- mode + c(-1, 1)[[best[[1]]]] * axes[, best[[2]]]
  }
  at <- function(z) mode + c(axes %*% z)
  base <- height(mode)
  step <- max(1e-4, 1000 * resolution(mode, axes))
  found <- stats::nlminb(
    numeric(length(mode)),
    function(z) base - height(at(z)),
    function(z) -slopes(height, at(z), axes, step)
  )
  if (height(at(found$par)) > base) at(found$par) else mode
}

# The curvature is `sound` if it is positive beyond rounding, and the same at two step sizes. Then
# the result has the `newton` step to the mode and a `root` of the covariance, both along the axes.
# It always has the rotation to `turn` the axes by.
measure_curvature <- function(height, mode, axes) {
  base <- height(mode)
  # Within a step of the mode, the slope is about 1 / 100.
  rounding <- max(.Machine$double.eps * max(abs(base), 1), resolution(mode, axes) / 100)
  drop <- function(z) base - height(mode + c(axes %*% z))
  origin <- numeric(length(mode))
  curvature <- function(step) {
    gradient <- function(z) {
      apply(diag(step, length(z)), 2, function(move) drop(z + move) - drop(z - move)) / (2 * step)
    }
    stats::optimHess(origin, drop, gradient, control = list(ndeps = origin + step))
  }
  turn <- NULL
  # Richardson's extrapolation leaves errors of step^4 and rounding / step^2, which first balance.
  for (step in rounding^(1 / 6) / 4^(0:6)) {
    fine <- curvature(step)
    coarse <- curvature(2 * step)
    if (!all(is.finite(fine + coarse))) {
      next
    }
    parts <- eigen((4 * fine - coarse) / 3, symmetric = TRUE)
    turn <- turn %||% parts$vectors
    if (min(parts$values) < 100 * rounding / step^2) {
      break
    }
    root <- parts$vectors %*% diag(1 / sqrt(parts$values), length(mode))
    if (max(abs(crossprod(root, (fine - coarse) %*% root))) < 1e-3) {
      slope <- (4 * slopes(height, mode, axes, step) - slopes(height, mode, axes, 2 * step)) / 3
      newton <- c(tcrossprod(root) %*% slope)
      return(list(sound = TRUE, turn = turn, root = root, newton = newton, step = step))
    }
  }
  list(sound = FALSE, turn = turn %||% diag(length(mode)))
}

# Why the search ended at `mode` without a peak.
diagnose <- function(height, mode, axes) {
  changes <- end_changes(height, mode, axes)
  higher <- apply(changes, 2, max)
  lower <- apply(changes, 2, min)
  if (any(abs(mode) > vast) || any(is_endless(axes) & higher >= 0 & lower < 0)) {
    "rising"
  } else if (!all(is.finite(end_changes(height, mode, axes * 1e-5)))) {
    "boundary"
  } else if (any(higher > 0.1 | (higher >= 0 & lower < 0 & is.finite(lower)))) {
    "rising"
  } else {
    "flat"
  }
}

abort_no_peak <- function(cause) {
  switch(
    cause,
    rising = abort(
      "The log density has no maximum: it keeps rising in some direction.",
      i = "Check its sign, and that the priors are proper."
    ),
    boundary = abort(
      "The mode is on the boundary, where the approximation does not hold.",
      i = "Transform the parameter, as with a log, so that it has no bounds."
    ),
    flat = abort(
      "The log density is flat in some direction at its mode, or has a corner there.",
      i = "Check that it is smooth and that every parameter is identified."
    )
  )
}
