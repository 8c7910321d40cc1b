# Measures how well a fit's chains have mixed, and turns that into advice.

# Monte Carlo error as a share of the posterior standard deviation: the most that passes, and what
# an extension aims for, so that one is usually enough.
error_limit <- 0.25
error_target <- 0.2

# The drift beyond which the burn-in was too short.
drift_limit <- 2

# The fewest draws in a chain from which its halves can be compared.
fewest_draws <- 12

diagnose_chains <- function(object) {
  draws <- unclass(as_draws.rustbart(object))
  measure <- function(diagnostic) {
    if (nrow(draws) < fewest_draws) {
      return(NA_real_)
    }
    # posterior warns when it caps an effective sample size that is above the number of draws.
    unname(suppressWarnings(apply(draws, 3, diagnostic)))
  }
  ess <- measure(posterior::ess_bulk)
  data.frame(
    variable = dimnames(draws)[[3]],
    rhat = measure(posterior::rhat),
    ess = ess,
    error = 1 / sqrt(ess)
  )
}

is_f_variable <- function(variables) startsWith(variables, "f[")

# How far the first tenth of the chains' traces lies from their second half, in standard deviations.
initial_drift <- function(object) {
  traces <- lapply(object$chains, `[[`, "trace")
  part <- function(end, share) {
    unlist(lapply(traces, function(x) end(x, ceiling(share * length(x)))))
  }
  late <- part(utils::tail, 0.5)
  abs(mean(part(utils::head, 0.1)) - mean(late)) / stats::sd(late)
}

# Returns the further sweeps `ndpost`, and the `advice` as paragraphs and indented calls.
advise_length <- function(object, diagnostics) {
  settings <- object$settings
  run_on <- function(reason, ndpost, discard = FALSE) {
    advice <- c(paste("Run longer:", reason), extension_call(object, ndpost, discard))
    list(ndpost = ndpost, advice = advice)
  }
  is_f <- is_f_variable(diagnostics$variable)
  trace <- diagnostics$variable[[1]]
  # Without the trees or yhat.train, the trace is all there is to go by.
  subject <- if (any(is_f)) "f(x) at a typical row" else trace
  error <- stats::median(diagnostics$error[if (any(is_f)) is_f else 1])
  if (is.na(error)) {
    ndpost <- max(1000, 25 * length(object$chains) * settings$keepevery)
    return(run_on("there are too few draws to judge the chains.", ndpost))
  }
  if (isTRUE(initial_drift(object) > drift_limit)) {
    reason <- paste("the burn-in was too short, since", trace, "was still drifting after it.")
    return(run_on(reason, max(settings$ndpost, 1000), discard = TRUE))
  }
  if (error > error_limit) {
    return(run_on(word_error(subject, error), further_sweeps(settings, error)))
  }
  advice <- paste("The run is long enough:", word_error(subject, error))
  sigma <- diagnostics$error[diagnostics$variable == "sigma"]
  if (isTRUE(sigma > error_limit)) {
    advice <- c(
      advice,
      paste("If sigma itself is of interest, go on:", word_error("sigma", sigma)),
      extension_call(object, further_sweeps(settings, sigma))
    )
  }
  list(ndpost = 0, advice = advice)
}

word_error <- function(subject, error) {
  sprintf(
    "the Monte Carlo error of %s is %s of its posterior standard deviation, and the limit is %s.",
    subject,
    percent(error),
    percent(error_limit)
  )
}

# Rounded up to two digits.
further_sweeps <- function(settings, error) {
  sweeps <- settings$ndpost * ((error / error_target)^2 - 1)
  unit <- 10^max(floor(log10(sweeps)) - 1, 0)
  max(unit * ceiling(sweeps / unit), settings$nchain * settings$keepevery)
}

# A fit without its trees cannot be extended, only repeated.
extension_call <- function(object, ndpost, discard = FALSE) {
  settings <- object$settings
  if (settings$keeptrees) {
    sprintf(
      "  fit <- bart_extend(fit, ndpost = %.0f%s)",
      ndpost,
      if (discard) ", discard = TRUE" else ""
    )
  } else if (discard) {
    sprintf(
      "  fit <- update(fit, nskip = %.0f, ndpost = %.0f)",
      settings$nskip + settings$ndpost,
      ndpost
    )
  } else {
    sprintf("  fit <- update(fit, ndpost = %.0f)", settings$ndpost + ndpost)
  }
}
