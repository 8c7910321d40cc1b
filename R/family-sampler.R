# The families that a chain can be handed new responses in.

# As `read_response()`. A first response that is only a placeholder need not vary.
read_sampler_response <- function(training, family) {
  check_one_column(training)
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

# In place of `learn_priors()`, where a `range` stands for the response.
assume_range <- function(model, range) {
  replace(model, "learned", list(list(range = range, sigest = diff(range) / 4)))
}
