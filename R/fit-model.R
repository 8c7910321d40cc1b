# Describes a model to the core: its data, response, prior and chains.

# Everything that the rows with positive weight fix before sampling: the encoded `x`, its `grid`,
# `y`, `weights`, `offset` and the default `sigest`. A fit that is extended supplies its own `grid`.
prepare_data <- function(predictors, y, weights, offset, encoding, settings, grid = NULL) {
  data <- list(x = predictors, y = y, weights = weights, offset = offset)
  if (any(weights == 0)) {
    data <- lapply(data, take_rows, which(weights > 0))
  }
  data$x <- encode(data$x, encoding)
  data$grid <- grid %||% learn_grid(data$x, encoding, settings)
  if (settings$family == "probit") {
    check_probit_offset(data$offset)
    return(data)
  }
  if (!is.null(offset)) {
    data$y <- data$y - data$offset
  }
  check_range(data$y, !is.null(offset))
  if (is.na(settings$sigest)) {
    data$sigest <- estimate_sigma(data$x, data$y, data$weights, data$grid$counts > 0)
  }
  check_sigest(settings$sigest, data)
  data
}

check_sigest <- function(sigest, data) {
  if (isTRUE(abs(log10(sigest / diff(range(data$y)) / sqrt(max(data$weights %||% 1)))) > 100)) {
    abort("{.arg sigest} must be in the units of the response, and {sigest} is far off.")
  }
}

learn_grid <- function(x, encoding, settings) {
  args <- list(
    x = x,
    numcut = column_cuts(settings, encoding, nrow(x)),
    levels = encoding$subsets,
    spacing = if (is.na(settings$usequants)) {
      "blend"
    } else if (settings$usequants) {
      "rank"
    } else {
      "even"
    },
    nthread = settings$nthread
  )
  run_core(rust_grid, args)
}

check_probit_offset <- function(offset) {
  too_far <- abs(as.double(offset)) > largest_probit_offset
  if (any(too_far)) {
    abort(
      paste(
        "{.arg offset} is on the probit scale and must be within {largest_probit_offset} of zero,",
        "but {first_row(offset, too_far)}."
      )
    )
  }
}

check_range <- function(y, has_offset) {
  width <- max(y) - min(y)
  if (width < 1e-290 || width > 1e300) {
    subject <- if (has_offset) "The response less its offset" else "The response"
    problem <- if (width == 0) "is constant." else "has a range of {width}; rescale it."
    abort(paste(subject, problem))
  }
}

core_response <- function(data, settings) {
  if (settings$family == "probit") {
    return(list(
      family = "probit",
      y = data$y,
      center = settings$binaryOffset,
      offset = data$offset
    ))
  }
  sigest <- if (is.na(settings$sigest)) data$sigest else settings$sigest
  # The scale at which P(sigma < sigest) = sigquant.
  quantile <- stats::qchisq(settings$sigquant, settings$sigdf, lower.tail = FALSE)
  scale <- sigest * sqrt(quantile / settings$sigdf)
  list(
    family = "gaussian",
    y = data$y,
    weights = data$weights,
    df = settings$sigdf,
    scale = scale,
    sigest = sigest
  )
}

core_prior <- function(settings, encoding) {
  list(
    ntree = settings$ntree,
    base = settings$base,
    power = settings$power,
    k = if (!is.na(settings$k)) settings$k,
    groups = if (settings$sparse) encoding$variable
  )
}

# A plan for each chain of any model: its share of the draws, and a seed from R's generator.
plan_chains <- function(run) {
  shares <- run$draws %/% run$nchain + (seq_len(run$nchain) <= run$draws %% run$nchain)
  lapply(shares, function(draws) {
    list(
      seed = floor(stats::runif(2) * 2^32),
      nskip = run$nskip,
      ndpost = run$ndpost,
      draws = draws
    )
  })
}

# An estimate, for trees of three leaves.
check_fit_memory <- function(rows, encoding, settings, kept_rows) {
  rows <- as.double(rows)
  columns <- length(encoding$columns)
  index <- rows * sum(1.5 + sqrt(pmin(column_cuts(settings, encoding, rows), rows)) / 4)
  chain <- settings$ntree * (rows / 2 + 1000) + 32 * rows
  draws <- settings$draws * (80 * as.double(settings$ntree) + 4 * columns + 8 * kept_rows)
  encoded <- 8 * rows * columns
  running <- chain * min(settings$nchain, settings$nthread)
  records <- settings$nchain * (16 * settings$nskip + 16 * rows)
  check_memory(
    encoded + index + running + draws + records,
    "This fit",
    paste(
      "Lower {.arg ndpost}, {.arg ntree} or {.arg nthread}, raise {.arg keepevery},",
      "or set {.code keeptrainfits = FALSE}."
    )
  )
}
