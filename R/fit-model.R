# The one path from training data to the core: a model, its data, and their description.

# A fit without its draws. `response` is what `read_response()` gives.
new_model <- function(training, response, settings) {
  encoding <- learn_encoding(training$x, settings$factors)
  model <- training_components(training, response, encoding)
  model$settings <- settle_defaults(settings, response$family, length(weighted_rows(training)))
  model["term.state"] <- list(ask_terms("learn", model, training))
  model["z"] <- list(term_columns(model, training$variables %||% training$x, training$x))
  model
}

# The rows of positive weight as the core reads them: `x`, `z`, `y`, `weights`, `offset` and the
# `grid`. A fit that is extended keeps its own grid.
model_data <- function(model) {
  refuse_effect_forest(model)
  rows <- weighted_rows(model)
  data <- c(training_rows(model), list(y = model$y, weights = model$weights))
  if (length(rows) < NROW(model$y)) {
    data <- lapply(data, take_rows, rows)
  }
  data$x <- encode(data$x, model$encoding)
  data$grid <- model[["trees"]]$grid %||% learn_grid(data$x, model$encoding, model$settings)
  data
}

# Adds what the family estimates from the data before sampling.
learn_priors <- function(model, data) {
  replace(model, "learned", list(family_of(model)$learn(model, data)))
}

describe_model <- function(model, data) {
  list(family = describe_family(model, data), terms = describe_terms(model, data))
}

describe_family <- function(model, data) {
  description <- list(name = model$family, y = data$y, weights = data$weights, offset = data$offset)
  own <- family_of(model)$describe(model, data)
  replace(description, names(own), own)
}

# The core takes a seed as two halves.
draw_seed <- function() floor(stats::runif(2) * 2^32)

# A plan for each chain of any model: its share of the draws, and a seed from R's generator.
plan_chains <- function(run) lapply(even_shares(run$draws, run$nchain), plan_chain, run)

plan_chain <- function(draws, run) {
  list(seed = draw_seed(), nskip = run$nskip, ndpost = run$ndpost, draws = draws)
}

even_shares <- function(total, parts) total %/% parts + (seq_len(parts) <= total %% parts)

# An estimate, for trees of three leaves.
check_fit_memory <- function(rows, encoding, settings, kept_rows) {
  rows <- as.double(rows)
  columns <- length(encoding$columns)
  index <- rows * sum(1.5 + sqrt(pmin(column_cuts(settings, encoding, rows), rows)) / 4)
  chain <- settings$ntree * (rows / 2 + 1000) + 32 * rows
  draws <- settings$draws * (80 * as.double(settings$ntree) + 4 * columns + 8 * kept_rows)
  copies <- isTRUE(settings[["smooth"]]) + !isFALSE(settings[["linear"]] %||% FALSE)
  encoded <- (8 + 4 * copies) * rows * columns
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
