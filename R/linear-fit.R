# Reduces a linear model's data, runs its chains, and puts the draws in the user's units.

fit_linear <- function(training, settings, call) {
  response <- read_response(training, "gaussian")
  encoding <- learn_encoding(training$x, "dummies", ordered = FALSE)
  inform_suspect_text(training$x, encoding)
  fit <- c(list(call = call), training_components(training, response, encoding))
  fit["products"] <- list(design_products(training$recipe, encoding))
  columns <- names(fit$products) %||% encoding$columns
  check_memory(
    8 * length(columns) * (5 * NROW(fit$y) + 4 * settings$draws),
    "This fit",
    "Use fewer rows or columns, lower {.arg ndpost} or raise {.arg keepevery}."
  )
  design <- centre_design(
    linear_design(encode(training$x, encoding), fit),
    fit,
    settings$standardize
  )
  reduced <- reduce_design(design)
  lasso <- settings$model == "bayes_lasso"
  if (is.null(settings[["lambda"]])) {
    total_variance <- sum(reduced$singular^2) / (reduced$rows - 1)
    rate <- 1 / (total_variance * if (lasso) 4 else 2)
    fit$lambda.prior <- stats::setNames(settings$lambda.prior %||% c(1, rate), c("shape", "rate"))
  }
  prior <- list(
    lasso = lasso,
    lambda = settings[["lambda"]] %||% fit$lambda.prior,
    sigma = if (!is.null(settings$sigma)) settings$sigma / design$y_scale
  )
  draws <- sample_linear(reduced, prior, settings)
  if (!lasso && !is.null(settings[["lambda"]])) {
    draws <- shift_to_ridge_mean(draws, reduced, settings[["lambda"]])
  }
  draws <- in_user_units(draws, design, columns)
  draws$parameters <- cbind(sigma = draws$sigma, lambda = draws$lambda)
  structure(
    c(draws, fit, list(family.draws = cbind(draws$sigma), settings = settings)),
    class = c(settings$model, "rustbart_linear")
  )
}

check_complete <- function(x, encoding) {
  wrong <- encoding$names[unique(encoding$variable[!is.finite(colSums(x))])]
  if (length(wrong) > 0) {
    abort(
      "{cli::qty(length(wrong))}Column{?s} {.var {wrong}} {?has/have} missing or infinite values.",
      i = "A linear model cannot use them. Fill them in, remove those rows, or use {.fn bart}."
    )
  }
}

# The rows of positive weight and the `varying` columns: centred, scaled, and multiplied by the root
# of their weight, which leaves an unweighted problem without an intercept.
centre_design <- function(x, fit, standardize) {
  rows <- weighted_rows(fit)
  weights <- row_repeats(fit)[rows]
  y <- (fit$y - (fit$offset %||% 0))[rows]
  check_range(y, !is.null(fit$offset))
  x <- x[rows, , drop = FALSE]

  shares <- weights / sum(weights)
  centres <- scales <- numeric(ncol(x))
  for (j in seq_len(ncol(x))) {
    column <- locate_and_scale(x[, j], shares)
    centres[[j]] <- column$centre
    scales[[j]] <- if (standardize) column$scale else sign(column$scale)
    x[, j] <- (x[, j] - column$centre) / scales[[j]] * sqrt(weights)
  }
  varying <- scales > 0
  if (!any(varying)) {
    abort("Every predictor is constant, so there is no coefficient to estimate.")
  }
  y_centre <- sum(shares * y)
  y_scale <- max(y) - min(y)
  list(
    x = x[, varying, drop = FALSE],
    y = (y - y_centre) / y_scale * sqrt(weights),
    varying = varying,
    centres = centres[varying],
    scales = scales[varying],
    y_centre = y_centre,
    y_scale = y_scale,
    total_weight = sum(weights)
  )
}

# A weighted mean and standard deviation. The latter is 0 for values that differ only by rounding,
# which standardising would blow up into a predictor.
locate_and_scale <- function(values, shares) {
  centre <- sum(shares * values)
  width <- max(values) - min(values)
  if (width <= 4 * .Machine$double.eps * abs(centre)) {
    return(list(centre = centre, scale = 0))
  }
  # Dividing by the width keeps the squares from overflowing.
  variance <- sum(shares * ((values - centre) / width)^2) / (1 - 1 / length(values))
  list(centre = centre, scale = width * sqrt(variance))
}

# With X = U D V', all that the likelihood needs is D V', U'y and the squares that U leaves.
reduce_design <- function(design) {
  parts <- La.svd(design$x)
  singular <- parts$d
  # What rounding leaves of a collinear direction would pass for information under a weak penalty.
  singular[singular < singular[[1]] * .Machine$double.eps * sqrt(max(dim(design$x)))] <- 0
  y <- c(crossprod(parts$u, design$y))
  list(
    x = singular * parts$vt,
    y = y,
    residual_squares = sum((design$y - parts$u %*% y)^2),
    rows = length(design$y),
    singular = singular
  )
}

# The chains' draws, stacked. `beta` has a column for each draw.
sample_linear <- function(reduced, prior, settings) {
  plans <- plan_chains(settings)
  sweeps <- settings$nskip + settings$ndpost
  progress <- new_progress(settings$verbose, sweeps, "Sweeps", ceiling(sweeps / 10), length(plans))
  args <- c(reduced, list(prior = prior, nthread = settings$nthread))
  chains <- do.call(c, run_tasks("rust_sample_linear", args, list(plans = plans), progress, sweeps))
  draws <- do.call(Map, c(list(c), chains))
  dim(draws$beta) <- c(ncol(reduced$x), settings$draws)
  c(draws, list(chain = rep(seq_along(plans), vapply(plans, `[[`, 0L, "draws"))))
}

# Takes the Monte Carlo error out of the mean, where that is known, so that coefficients,
# predictions and draws all agree with it.
shift_to_ridge_mean <- function(draws, reduced, lambda) {
  exact <- c(crossprod(reduced$x, reduced$y / (reduced$singular^2 + lambda)))
  draws$beta <- draws$beta - rowMeans(draws$beta) + exact
  draws$level <- draws$level - mean(draws$level)
  draws
}

in_user_units <- function(draws, design, columns) {
  slopes <- draws$beta * (design$y_scale / design$scales)
  beta <- matrix(0, ncol(slopes), length(columns), dimnames = list(NULL, columns))
  beta[, design$varying] <- t(slopes)
  level <- design$y_centre + draws$level * design$y_scale / sqrt(design$total_weight)
  list(
    intercept = level - c(design$centres %*% slopes),
    beta = beta,
    sigma = draws$sigma * design$y_scale,
    lambda = draws$lambda,
    chain = draws$chain
  )
}

#' @export
summarise_encoded.rustbart_linear <- function(object, args, progress) {
  args$x <- linear_design(args$x, object)
  draws <- object[c("intercept", "beta")]
  if (!is.null(args$which_draws)) {
    draws <- lapply(draws, take_rows, args$which_draws)
  }
  run_core(rust_predict_linear, c(args, draws), progress)
}
