# Two classes, or successes in some trials, with the probit link.

family_probit <- function() {
  new_binomial_family(
    glm = quote(stats::binomial("probit")),
    claims = is_binary,
    read = read_probit,
    settings = c("binaryOffset", "monotone", "smooth", "linear"),
    describe = function(model, data) {
      rows <- binomial_rows(data)
      list(y = rows$y, weights = repeats(rows$weights), center = model$settings$binaryOffset)
    },
    components = function(fit) list(binaryOffset = fit$settings$binaryOffset),
    renew = renew_probit
  )
}

read_probit <- function(training) {
  response <- read_binomial(training, "probit")
  check_probit_weights(training$weights, training$source$rows)
  successes <- if (isTRUE(response$about$shares)) response$y * training$weights
  if (!all(is_count(as.double(successes)))) {
    abort(
      paste(
        "For probit, {.arg {training$y_name}} times {.arg weights} must be whole numbers of",
        "successes, but {first_row(successes, !is_count(successes), training$source$rows)}."
      ),
      i = "{.code family = \"logit\"} takes fractions."
    )
  }
  response
}

check_probit_weights <- function(weights, numbers = NULL) {
  check_whole_weights(weights, "probit", numbers, "{.code family = \"logit\"} takes fractions.")
}

renew_probit <- function(description, changes) {
  if (!is.null(changes$sigma)) {
    abort("A probit model has no {.arg sigma} to set.")
  }
  check_link_offset(changes$offset, "probit")
  check_probit_weights(changes$weights)
  description <- replace(description, names(changes), changes)
  replace(description, "weights", list(repeats(description[["weights"]])))
}
