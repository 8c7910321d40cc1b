# Turns the state of the chains into advice on how to run on, which ends within two rounds: one for
# the burn-in, and one for the Monte Carlo error.

# Monte Carlo error as a share of the posterior standard deviation: the most that passes, and what
# an extension aims for, so that one is enough.
error_limit <- 0.25
error_target <- 0.2

# One chain cannot show that others would settle elsewhere, which can multiply its error by this.
unseen_error <- 2.5

# A chain that still drifts after this many sweeps would do so after any number that is affordable.
longest_burn_in <- 20000

# The most sweeps, over all chains, that are advised: some minutes' work, or on large data what ten
# default fits take.
affordable_sweeps <- function(object) {
  work <- (NROW(object$y) + 2000) * object$settings$ntree * object[["link.count"]]
  max(1e12 / work, 80000)
}

# Returns the `error` of f(x) at a typical row, the further sweeps `ndpost` that each chain's share
# of the advised work comes to, and the `advice` as paragraphs and indented calls.
advise_length <- function(object, errors = typical_errors(object), drifting = is_drifting(object)) {
  settings <- object$settings
  chains <- length(object$chains)
  if (min(tabulate(object$chain)) < fewest_draws) {
    more <- list(
      ndpost = max(1000, ceiling(25 * chains * (settings[["spacing"]] %||% settings$keepevery)))
    )
    return(advise_run(
      object,
      NA_real_,
      "Run longer: there are too few draws to judge the chains.",
      more
    ))
  }
  error <- max(errors$between, errors$within)
  burn_in <- min(longest_burn_in, round_up(affordable_sweeps(object) / chains / 2))
  if (drifting && settings$nskip < burn_in) {
    reason <- paste(
      "Run longer: the burn-in was too short, since",
      object$chains[[1]]$traced,
      "was still drifting after it."
    )
    nskip <- round_up(max(burn_in - settings$nskip - settings$ndpost, 0))
    more <- list(ndpost = max(settings$ndpost, 1000), discard = TRUE, nskip = nskip)
    return(advise_run(object, error, reason, more))
  }
  advise_on_error(object, error, errors$between <= 1.2 * errors$within, drifting)
}

# `mixes` says that the chains differ no more than their own wandering explains.
advise_on_error <- function(object, error, mixes, drifting) {
  settings <- object$settings
  chains <- length(object$chains)
  feared <- error * if (chains == 1) unseen_error else 1
  remark <- paste0(word_error(object, error), ".")
  if (feared <= error_limit) {
    verdict <- if (drifting) "Stop here:" else "The run is long enough:"
    advice <- c(paste(verdict, remark), if (drifting) word_drift(object))
    return(list(error = error, ndpost = 0, advice = advice))
  }
  growth <- (min(feared, 1) / error_target)^2 - 1
  # After a long burn-in only one round is left, and more chains are sure to work.
  if (mixes && chains > 1 && settings$nskip < longest_burn_in / 2) {
    reason <- paste("Run longer:", remark)
    more <- list(ndpost = round_up(settings$ndpost * growth))
  } else if (chains == 1) {
    reason <- paste("Add chains:", remark, "One chain cannot show how far others would differ.")
    more <- list(nchain = 3)
  } else {
    reason <- paste("Add chains:", remark, "They have settled apart, so longer ones gain little.")
    more <- list(nchain = ceiling(chains * growth))
  }
  if (
    advised_sweeps(object, more) > affordable_sweeps(object) ||
      chains + sum(more$nchain) > limits$chains
  ) {
    advice <- paste(
      "Stop here:",
      remark,
      "No affordable run would reach the limit, so this error remains."
    )
    return(list(error = error, ndpost = 0, advice = c(advice, if (drifting) word_drift(object))))
  }
  advise_run(object, error, reason, more)
}

# `more` holds arguments of bart_extend().
advised_sweeps <- function(object, more) {
  fresh <- sum(more$nchain) * (object$settings$nskip + object$settings$ndpost)
  length(object$chains) * sum(more$ndpost, more$nskip) + fresh
}

advise_run <- function(object, error, reason, more) {
  ndpost <- ceiling(advised_sweeps(object, more) / length(object$chains))
  list(error = error, ndpost = ndpost, advice = c(reason, extension_call(object, more)))
}

word_error <- function(object, error) {
  monitored <- length(monitored_rows(object)) > 0
  usual <- if (monitored) "f(x) at a typical row" else object$chains[[1]]$traced
  sprintf(
    "the Monte Carlo error of %s is %s of its posterior standard deviation, and the limit is %s",
    object[["judged"]] %||% usual,
    percent(error),
    percent(error_limit)
  )
}

word_drift <- function(object) {
  paste(
    "After this long a burn-in,",
    object$chains[[1]]$traced,
    "is still drifting, and no affordable run would end that. So the intervals are a little off,",
    "and a far longer run would move the fit by more than this error."
  )
}

# To two digits.
round_up <- function(count) {
  unit <- 10^max(floor(log10(max(count, 1))) - 1, 0)
  unit * ceiling(count / unit)
}

# A fit without its trees cannot be extended, only repeated.
extension_call <- function(object, more) {
  settings <- object$settings
  chains <- length(object$chains) + sum(more$nchain)
  if (settings$keeptrees) {
    # Thinning keeps the size of the fit, but leaves each chain enough draws to be judged by.
    draws <- max(length(object$chain), 1000, 2 * fewest_draws * chains)
    thinning <- if (min(tabulate(object$chain)) >= fewest_draws) list(ndraws = draws)
    return(format_call("bart_extend", c(Filter(function(value) value > 0, more), thinning)))
  }
  again <- if (isTRUE(more$discard)) {
    list(nskip = settings$nskip + settings$ndpost + more$nskip, ndpost = more$ndpost)
  } else if (is.null(more$nchain)) {
    list(ndpost = settings$ndpost + more$ndpost)
  } else {
    list(
      nchain = chains,
      ndpost = max(settings$ndpost, 2 * fewest_draws * chains * settings$keepevery)
    )
  }
  format_call("update", again)
}

format_call <- function(name, arguments) {
  values <- vapply(arguments, format, "", scientific = FALSE)
  sprintf("  fit <- %s(fit, %s)", name, paste(names(values), "=", values, collapse = ", "))
}
