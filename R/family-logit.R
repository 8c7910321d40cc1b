# Two classes, or successes in any number of trials, with the logit link.

family_logit <- function() {
  new_binomial_family(
    glm = quote(stats::binomial("logit")),
    claims = claim_logit,
    read = function(training) read_binomial(training, "logit"),
    settings = c("monotone", "smooth", "linear"),
    learn = learn_log_odds,
    describe = function(model, data) {
      c(binomial_rows(data), model$learned, list(rare = rare_side(model, data)))
    }
  )
}

claim_logit <- function(training) {
  if (is_success_table(training$y)) {
    inform("{.arg {training$y_name}} is read as successes and failures, for the logit model.")
    return(TRUE)
  }
  claimed <- !all(is_count(as.double(training$weights))) && is_binary(training)
  if (claimed) {
    inform(
      "{.arg {training$y_name}} is fitted by logit, since probit takes only whole {.arg weights}.",
      i = "Weights count rows. For survey weights, see {.code ?bart}."
    )
  }
  claimed
}

# The `center` of f(x), at which the expected successes are those observed, give or take a half.
learn_log_odds <- function(model, data) {
  rows <- binomial_rows(data)
  overall <- stats::qlogis((sum(rows$y * rows$weights) + 0.5) / (sum(rows$weights) + 1))
  if (is.null(data$offset)) {
    return(list(center = overall))
  }
  gap <- function(center) {
    stats::weighted.mean(stats::plogis(center + data$offset), rows$weights) - stats::plogis(overall)
  }
  list(center = stats::uniroot(gap, overall - rev(range(data$offset)) + c(-1, 1), tol = 1e-9)$root)
}

# The side that has under one in 20 of many trials. The core then samples the same posterior with
# other latents, which only unconstrained hard trees and group effects take.
rare_side <- function(model, data) {
  rows <- binomial_rows(data)
  share <- stats::weighted.mean(rows$y, rows$weights)
  if (min(share, 1 - share) < 0.05 && mean(rows$weights) >= 10) {
    kinds <- vapply(describe_terms(model, data), `[[`, "", "name")
    if (all(kinds %in% c("hard", "groups")) && is.null(model$settings[["monotone"]])) {
      if (share < 0.5) "successes" else "failures"
    }
  }
}
