# Negative binomial counts with the log link, whose variance is mean + mean^2 / size.

family_negbin <- function() {
  new_count_family(
    name = "negbin",
    title = "negative binomial model",
    claims = claim_exposed_counts,
    skewed = "size",
    fitted_glm = negbin_glm,
    priors = function(f, description) list(size = list(kind = "size"))
  )
}

claim_exposed_counts <- function(training) {
  y <- training$y
  if (is.null(training$offset) || !is.numeric(y) || NCOL(y) != 1 || nzchar(column_unit(y))) {
    return(FALSE)
  }
  y <- as_double(y)
  written <- c(training$recipe$offsets, list(training[["offset_code"]]))
  if (!any(vapply(written, is_log_call, NA))) {
    if (all(is_count(y)) && max(y) > 1) {
      inform(
        "{.arg {training$y_name}} could be counts, but its offset is not written as a log.",
        i = "If it is the log of an exposure, set {.code family = \"negbin\"}.",
        i = "To add it to the response without this message, set {.code family = \"gaussian\"}."
      )
    }
    return(FALSE)
  }
  # A few slips among counts must be named by `read_counts()`, and not change the model.
  claimed <- sum(!is_count(y)) <= sum(y != 0) / 10
  if (claimed) {
    inform(
      "{.arg {training$y_name}} is counts with a log offset, and is fitted as negative binomial.",
      i = "For another model, set {.arg family}, as to {.val poisson} or {.val gaussian}."
    )
  }
  claimed
}

# Whether `code` is a natural log, or a sum or difference of those.
is_log_call <- function(code) {
  called <- if (is.call(code)) deparse(code[[1]], nlines = 1) else ""
  if (called %in% c("(", "I", "+", "-")) {
    return(all(vapply(as.list(code)[-1], is_log_call, NA)))
  }
  called %in% c("log", "base::log", "log1p") && length(code) == 2
}

# A stats::family() at the posterior median of the size.
negbin_glm <- function(fit) {
  size <- stats::median(fit$parameters[, "size"])
  family <- stats::poisson()
  family$family <- sprintf("Negative Binomial(%.4g)", size)
  family$variance <- function(mu) mu + mu^2 / size
  family$dev.resids <- function(y, mu, wt) {
    2 * wt * pmax(y * log(pmax(y, 1) / mu) - (y + size) * log1p((y - mu) / (mu + size)), 0)
  }
  replace(family, c("aic", "simulate"), NULL)
}
