# The families that a chain can be handed new responses in.

# As `read_response()`. A first response that is only a placeholder need not vary.
read_sampler_response <- function(training, family, weights) {
  check_one_column(training)
  if (any(weights == 0)) {
    if (sum(weights > 0) < 2) {
      abort(
        "The first {.arg weights} must be above zero in at least 2 rows.",
        i = "{.code $set()} takes any weights."
      )
    }
    training$weights <- as.double(weights > 0)
  }
  if (family == "auto") {
    binary <- is.null(training$range) && !anyNA(training$y) && family_probit()$claims(training)
    family <- if (binary) "probit" else "gaussian"
  }
  if (is.null(find_family(family)$renew)) {
    abort("{.fn bart_sampler} takes the Gaussian and probit families, not {.val {family}}.")
  }
  if (family == "gaussian") {
    return(read_response(training, family))
  }
  if (!is.null(training$range)) {
    abort("A probit model has no {.arg range}.", i = "{.arg k} sets the scale of its prior.")
  }
  if (is.numeric(training$y) && all(training$y %in% 0:1)) {
    return(list(family = family, y = as_double(training$y), classes = c("0", "1")))
  }
  read_response(training, family)
}

# As `learn_priors()`, for `data` that still hold the rows of zero weight. A `range` stands for the
# response.
learn_sampler_priors <- function(model, data, range) {
  if (!is.null(range)) {
    return(replace(model, "learned", list(list(range = range, sigest = diff(range) / 4))))
  }
  by_row <- setdiff(names(data), "grid")
  data[by_row] <- lapply(data[by_row], take_rows, weighted_rows(data))
  learn_priors(model, data)
}

# The core reads the fit at a row off its residual, so a wild response there would cost it digits.
without_placeholders <- function(description) {
  idle <- description[["weights"]] == 0
  if (!is.null(description$range) && any(idle)) {
    description$y[idle] <- sum(description$range / 2) + (description$offset[idle] %||% 0)
  }
  description
}
