# Accelerated failure times: the log of the time is normal about f(x), under any censoring.

family_aft <- function() {
  normal <- family_gaussian()
  new_survival_family(
    name = "aft",
    title = "log-normal survival model",
    claims = function(training) !is.null(censoring_kind(training$y)),
    settings = normal$settings,
    precisions = TRUE,
    learn = learn_log_times,
    describe = function(model, data) {
      c(list(y = NULL, lower = data$y[, 1], upper = data$y[, 2]), describe_noise(model, data))
    },
    components = noise_components,
    types = c("response", "link", "survival", "quantile", "sd"),
    link_scale = "log time",
    sd_of = function(fit) "log time",
    known_as = c("lognormal", "log"),
    loss = log_loss(weighted = FALSE),
    priors = normal$priors
  )
}

# As `learn_noise()`. Under heavy censoring the times that are seen lie at one end of f(x), so the
# `range` also covers where a sample of one log-normal would reach.
learn_log_times <- function(model, data) {
  ends <- log(data$y) - (data$offset %||% 0)
  informs <- function(ends) any(is.finite(ends[, 2])) && diff(range(ends, finite = TRUE)) > 0
  if (!informs(ends)) {
    abort("The response needs an event, and two different times.")
  }
  open <- is.infinite(ends[, 2]) - is.infinite(ends[, 1])
  noisy <- noisy_rows(ifelse(open < 0, ends[, 2], ends[, 1]), data, open)
  if (length(noisy) > 0 && informs(ends[-noisy, , drop = FALSE])) {
    data <- without_rows(data, noisy)
    ends <- ends[-noisy, , drop = FALSE]
  }
  seen <- range(ends, finite = TRUE)
  normal <- censored_normal((ends - seen[[1]]) / diff(seen)) * diff(seen)
  reach <- stats::qnorm(1 / (nrow(ends) + 1)) * normal[["sd"]]
  list(
    range = range(seen, seen[[1]] + normal[["mean"]] + c(reach, -reach)),
    sigest = normal[["sd"]] / sqrt(mean(1 / (data$weights %||% 1)))
  )
}

# The `mean` and `sd` of a normal sample that is known by its two `ends`, whose finite values run
# from 0 to 1. A weak penalty keeps both finite when there are few events.
censored_normal <- function(ends) {
  # Rounded to a thousand places, any number of rows makes few kinds.
  ends <- round(ends, 3)
  kind <- pmax(ends[, 1], -1) * 1e4 + pmin(ends[, 2], 2)
  first <- !duplicated(kind)
  counts <- tabulate(match(kind, kind[first]))
  ends <- ends[first, , drop = FALSE] + rep(c(-5e-4, 5e-4), each = sum(first))
  deviance <- function(at) {
    z <- (ends - at[[1]]) / exp(at[[2]])
    # Each interval is mirrored into the lower tail, where the logs keep their digits.
    low <- stats::pnorm(pmin(z[, 1], -z[, 2]), log.p = TRUE)
    high <- stats::pnorm(pmin(z[, 2], -z[, 1]), log.p = TRUE)
    -2 * sum(counts * (high + log(-expm1(low - high)))) + (at[[1]] - 0.5)^2 + (at[[2]] + 1)^2
  }
  best <- stats::optim(c(0.5, -1), deviance)$par
  c(mean = best[[1]], sd = exp(best[[2]]))
}
