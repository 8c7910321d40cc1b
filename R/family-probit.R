# A binary response with the probit link.

# Beyond this, a probability is 0 or 1 to every digit that a double holds.
largest_probit_offset <- 40

family_probit <- function() {
  new_family(
    name = "probit",
    title = "probit model",
    claims = function(training) {
      is_categorical(training$y) || identical(two_values(training), c(0, 1))
    },
    glm = quote(stats::binomial("probit")),
    read = read_probit,
    settings = c("binaryOffset", "monotone"),
    defaults = list(k = NA),
    describe = function(model, data) list(center = model$settings$binaryOffset),
    components = function(fit) list(binaryOffset = fit$settings$binaryOffset),
    types = c("response", "link", "class"),
    quantity = function(fit, type, times) {
      paste0("P(", response_label(fit), " = ", fit$classes[[2]], ")")
    },
    link_scale = "probit",
    classify = function(means) 1 + (means > 0.5),
    decode = decode_classes,
    encode = encode_classes,
    describe_response = describe_event,
    in_sample = function(fit) {
      errors <- fit$y - fitted_means(fit)
      c(accuracy = mean(abs(errors) < 0.5), `Brier score` = mean(errors^2))
    },
    plot = plot_probabilities,
    strata = identity,
    loss = log_loss(),
    priors = function(f, description) list(probability = replace(f, "kind", "probability")),
    effect_unit = function(model, data) 0.5,
    renew = renew_probit
  )
}

read_probit <- function(training) {
  response <- read_two_classes(training)
  check_probit_rows(training$weights, training$offset)
  response
}

check_probit_rows <- function(weights, offset) {
  if (any(weights != 1)) {
    abort(
      "{.arg weights} cannot be used with a binary response.",
      i = "They scale the error variance, which probit fixes at 1. For counts, repeat the rows."
    )
  }
  too_far <- abs(as.double(offset)) > largest_probit_offset
  if (any(too_far)) {
    abort(paste(
      "{.arg offset} is on the probit scale and must be within {largest_probit_offset} of zero,",
      "but {first_row(offset, too_far)}."
    ))
  }
}

renew_probit <- function(description, changes) {
  if (!is.null(changes$sigma)) {
    abort("A probit model has no {.arg sigma} to set.")
  }
  check_probit_rows(changes$weights, changes$offset)
  replace(description, names(changes), changes)
}
