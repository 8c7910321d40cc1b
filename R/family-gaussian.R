# Regression with normal errors.

family_gaussian <- function() {
  new_family(
    name = "gaussian",
    title = "regression",
    claims = claim_numbers,
    glm = quote(stats::gaussian()),
    read = read_numbers,
    settings = c("sigest", "sigdf", "sigquant", "variance", "monotone", "smooth", "linear"),
    precisions = TRUE,
    learn = learn_noise,
    describe = describe_noise,
    components = noise_components,
    identity = TRUE,
    encode = function(y, fit, rows) {
      if (is.null(fit$classes)) {
        y <- if (inherits(y, fit$outcome$clock %||% character())) as_double(y) else y
        check_length(y, rows, name = "y", unit = response_unit(fit))
      } else {
        encode_classes(y, fit, rows)
      }
    },
    describe_response = describe_event,
    in_sample = in_sample_errors,
    plot = plot_intervals,
    loss = squared_loss(),
    priors = function(f, description) {
      list(sigma = list(kind = "sigma", scale = description$scale, df = description$df))
    },
    effect_unit = function(model, data) {
      ends <- model$learned$range
      2 * stats::sd(pmin(pmax((data$y - (data$offset %||% 0) - ends[[1]]) / diff(ends), 0), 1))
    },
    renew = renew_gaussian
  )
}

# It takes what no other family has claimed.
claim_numbers <- function(training) {
  if (is.numeric(training$y) && identical(two_values(training), c(1, 2))) {
    inform(
      "{.arg {training$y_name}} is all 1 or 2, and is fitted by regression.",
      i = "For classification, make it a factor."
    )
  }
  TRUE
}

# Two classes are fitted as 0 and 1, and dates or times as the days or seconds of their `clock`.
read_numbers <- function(training) {
  check_one_column(training)
  if (is_categorical(training$y)) {
    return(read_two_classes(training))
  }
  y <- check_by_row(
    as_double(training$y),
    NROW(training$y),
    name = training$y_name,
    numbers = training$source$rows
  )
  used <- y[weighted_rows(training)]
  if (is.null(training$range) && min(used) == max(used)) {
    abort("{.arg {training$y_name}} is constant: every value is {used[[1]]}.")
  }
  clock <- intersect(class(training$y), c("Date", "POSIXct"))
  list(y = y, about = if (length(clock) > 0) list(clock = clock))
}

# The `range` that the prior on f(x) covers, and the default `sigest`.
learn_noise <- function(model, data) {
  data <- without_rows(data, noisy_rows(data$y - (data$offset %||% 0), data))
  y <- data$y - (data$offset %||% 0)
  check_range(y, !is.null(data$offset))
  sigest <- if (is.na(model$settings$sigest)) {
    linear <- estimate_sigma(data$x, y, data$weights, data$grid$counts > 0)
    min(linear, within_group_sd(model, data, y))
  }
  list(range = range(y), sigest = sigest)
}

check_range <- function(y, has_offset) {
  width <- max(y) - min(y)
  if (width < 1e-290 || width > 1e300) {
    subject <- if (has_offset) "The response less its offset" else "The response"
    problem <- if (width == 0) "is constant." else "has a range of {width}; rescale it."
    abort(paste(subject, problem))
  }
}

chosen_sigest <- function(model) {
  if (is.na(model$settings$sigest)) model$learned$sigest else model$settings$sigest
}

describe_noise <- function(model, data) {
  sigest <- chosen_sigest(model)
  range <- model$learned$range
  if (abs(log10(sigest / diff(range) / sqrt(max(data$weights %||% 1)))) > 100) {
    abort("{.arg sigest} must be in the units of the response, and {sigest} is far off.")
  }
  # The scale at which P(sigma < sigest) = sigquant.
  df <- model$settings$sigdf
  quantile <- stats::qchisq(model$settings$sigquant, df, lower.tail = FALSE)
  list(range = range, df = df, scale = sigest * sqrt(quantile / df), floor = variance_floor(model))
}

noise_components <- function(fit) {
  burn_in <- fit$chains[[1]]$burn_in
  list(
    first.sigma = burn_in[seq_along(burn_in) %% fit$settings$keepevery == 0 & !is.na(burn_in)],
    sigma = unname(fit$parameters[, "sigma"]),
    sigest = chosen_sigest(fit)
  )
}

in_sample_errors <- function(fit) {
  y <- fit$y
  errors <- y - fitted_means(fit)
  rows <- weighted_rows(fit)
  weights <- row_repeats(fit)[rows]
  # In units of the range, squares cannot overflow.
  unit <- diff(range(y[rows]))
  square <- function(values) stats::weighted.mean((values[rows] / unit)^2, weights)
  spread <- square(y - stats::weighted.mean(y[rows], weights))
  c(RMSE = unit * sqrt(square(errors)), `R-squared` = 1 - square(errors) / spread)
}

# Further out, the steps that f(x) is held in would lose their last digits.
farthest_ranges <- 10

renew_gaussian <- function(description, changes) {
  ends <- description$range
  width <- ends[[2]] - ends[[1]]
  if (!is.null(changes$sigma)) {
    free <- is_scalar_na(changes$sigma)
    changes["sigma"] <- list(if (!free) check_number(changes$sigma, 0, open = TRUE, name = "sigma"))
  }
  description[names(changes)] <- changes
  if (!is.null(description[["sigma"]])) {
    if (!is.null(description[["floor"]])) {
      abort(
        "{.arg sigma} cannot be fixed with {.code variance = TRUE}, where trees model the noise."
      )
    }
    noise <- description$sigma / sqrt(max(description$weights %||% 1, .Machine$double.xmin))
    if (noise < 1e-9 * width || description$sigma > 1e100 * width) {
      abort("{.arg sigma} is {description$sigma}, which is far off the scale of {.arg range}.")
    }
  }
  y <- description$y - (description$offset %||% 0)
  is_far <- function(values, scales = 1) {
    scales * abs(values - sum(ends / 2)) > farthest_ranges * width
  }
  far <- if (any(is_far(c(min(y), max(y))))) {
    is_far(y, light_scales(description[["weights"]], heavy_weight))
  }
  if (any(far)) {
    abort(
      "{.arg y} less its offset is far outside {.arg range}: {first_row(y, far)}.",
      i = "Make the sampler with a wider {.arg range}."
    )
  }
  description
}
