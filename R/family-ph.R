# Proportional hazards, with a baseline hazard that is constant in each of some bins of time.

family_ph <- function() {
  new_survival_family(
    name = "ph",
    title = "proportional hazards model",
    # It also takes the kinds that no family has, to say what is wrong with them.
    claims = function(training) isFALSE(censoring_kind(training$y) %in% c("left", "interval")),
    kinds = "right",
    at_zero = TRUE,
    defaults = list(k = NA),
    learn = learn_baseline,
    describe = function(model, data) {
      times <- list(y = data$y[, "lower"], events = as.double(is_event(data$y)))
      c(times, model$learned, list(half_range = log_half_range))
    },
    shape = function(model) model$learned["ends"],
    link_scale = "log hazard",
    known_as = c("cox", "log")
  )
}

# The bins' `ends`, and the `reference` hazard that each has if f(x) is at its `center`. The prior
# on the baseline's departure from that counts as one event in all.
learn_baseline <- function(model, data) {
  time <- data$y[, "lower"]
  weights <- row_repeats(data)
  events <- weights * is_event(data$y)
  if (!any(events > 0 & time > 0)) {
    abort("The response has no events after time 0.")
  }
  ends <- bin_ends(time, events)
  center <- log(sum(weights)) - log_exposure(data)
  risk <- weights * exp(center + (data$offset %||% 0))
  starts <- c(0, ends[-length(ends)])
  bin <- pmax(findInterval(time, starts, left.open = TRUE), 1)
  # Every bin holds an event, and so has a row here.
  sums <- rowsum(cbind(events, risk, risk * (time - starts[bin])), bin)
  later <- c(rev(cumsum(rev(sums[-1, 2]))), 0)
  reference <- unname(sums[, 1] / (sums[, 3] + later * (ends - starts)))
  list(ends = ends, reference = reference, shape = 1 / length(ends), center = center)
}

# Times that divide the `events` into equal shares, of which there are twice their cube root.
bin_ends <- function(time, events) {
  rows <- which(events > 0 & time > 0)
  rows <- rows[order(time[rows])]
  so_far <- cumsum(events[rows])
  bins <- min(max(round(2 * sum(events)^(1 / 3)), 4), 100)
  shares <- so_far[[length(rows)]] * seq_len(bins - 1) / bins
  unique(time[rows][c(findInterval(shares, so_far, left.open = TRUE) + 1, length(rows))])
}
