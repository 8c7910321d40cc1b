# What can be asked of a fit at a row.

all_types <- c("response", "link", "class", "survival", "quantile", "sd")

# Those whose averages over rows mean something.
averaged_types <- c("response", "link", "survival", "sd")

# The core's `quantity` for a `type`, the `times` or `probs` that it is taken at, and the `labels`
# of a row's values if it has several.
read_type <- function(fit, type, times = NULL, probs = NULL, types = all_types) {
  family <- family_of(fit)
  refuse_foreign_type(type)
  type <- check_choice(type, types)
  if (!type %in% family$types) {
    abort(
      "A model of family {.val {family$name}} has no {.code type = \"{type}\"}.",
      i = "It has {.or {.val {intersect(types, family$types)}}}."
    )
  }
  times <- family$times(fit, type, times)
  if (type == "quantile") {
    probs <- check_probs(probs %||% c(0.025, 0.5, 0.975))
    labels <- paste0(formatC(100 * probs, format = "fg", width = 1, digits = 7), "%")
    return(list(type = type, quantity = type, probs = probs, times = times, labels = labels))
  }
  if (!is.null(probs)) {
    abort("{.arg probs} is used only with {.code type = \"quantile\"}.")
  }
  list(
    type = type,
    quantity = if (type %in% c("response", "class")) "mean" else type,
    times = times,
    labels = family$value_names(fit, type, times)
  )
}

values_per_row <- function(asked) max(length(asked$labels), 1)

check_probs <- function(probs) {
  if (!is.numeric(probs) || length(probs) == 0) {
    abort("{.arg probs} must be probabilities, not {describe(probs)}.")
  }
  vapply(unname(probs), check_probability, 0, name = "probs")
}

# Whether the quantity is f(x) itself, so that its averages are linear in the terms.
is_linear_type <- function(fit, asked) {
  is.null(asked$labels) &&
    (asked$quantity == "link" || (asked$quantity == "mean" && family_of(fit)$identity))
}

# The quantity in words that can follow "Change in".
name_quantity <- function(fit, asked) {
  family <- family_of(fit)
  if (asked$type == "link" && !family$identity) {
    paste0("f(x), on the ", family$link_scale, " scale")
  } else if (asked$type == "sd") {
    paste("standard deviation of", family$sd_of(fit))
  } else {
    family$quantity(fit, asked$type, asked$times)
  }
}

response_label <- function(fit) {
  if (is.null(fit$recipe)) "y" else term_label(fit$recipe$response)
}
