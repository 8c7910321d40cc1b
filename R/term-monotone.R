# The option `monotone`: predictors in which f never falls, or never rises.

check_monotone <- function(monotone) {
  if (length(monotone) == 0 && !is.function(monotone)) {
    return(NULL)
  }
  directions <- if (is.list(monotone) && all(lengths(monotone) == 1)) unlist(monotone) else monotone
  names <- names(directions)
  if (!is.numeric(directions) || is.null(names) || anyNA(names) || !all(nzchar(names))) {
    abort(
      "{.arg monotone} must be a named vector of 1 and -1, not {describe(monotone)}.",
      i = "Write it as {.code c(dose = 1, price = -1)}."
    )
  }
  wrong <- match(FALSE, directions %in% c(-1, 1))
  if (!is.na(wrong)) {
    abort(
      "{.arg monotone} must be 1 or -1, but for {.var {names[wrong]}} it is {directions[wrong]}."
    )
  }
  if (anyDuplicated(names)) {
    abort("{.arg monotone} names {.var {names[anyDuplicated(names)]}} more than once.")
  }
  stats::setNames(as.integer(directions), names)
}

# The direction of each encoded column: 1, -1 or 0.
learn_monotone <- function(model, training) {
  directions <- model$settings[["monotone"]]
  if (is.null(directions)) {
    return(NULL)
  }
  if (isTRUE(model$settings$smooth)) {
    abort("{.arg monotone} cannot be combined with {.code smooth = TRUE}.")
  }
  positions <- vapply(names(directions), find_monotone_predictor, 0L, model)
  replace(integer(length(model$encoding$names)), positions, directions)[model$encoding$variable]
}

find_monotone_predictor <- function(name, model) {
  encoding <- model$encoding
  position <- match(name, encoding$names)
  if (is.na(position)) {
    holders <- encoding$names[vapply(predictor_sources(model), is.element, NA, el = name)]
    meant <- c(holders, nearest(name, encoding$names))
    abort(
      "{.arg monotone} names {.var {name}}, which is not a predictor.",
      i = if (length(meant) > 0) "Did you mean {.var {meant[[1]]}}?"
    )
  }
  if (encoding$types[[position]] == "factor") {
    abort(
      "{.var {name}} cannot be monotone, since its levels have no order.",
      i = "Make it an ordered factor."
    )
  }
  check_monotone_alone(name, position, model$recipe)
  position
}

# Another term that moves with the predictor could undo its order.
check_monotone_alone <- function(name, position, recipe) {
  if (is.null(recipe)) {
    return(invisible())
  }
  own <- recipe$origin[[position]]
  shares <- vapply(recipe$reads, function(reads) any(reads %in% recipe$reads[[own]]), NA)
  # The columns of a matrix are variables of their own, but those of poly() are not.
  shares[[own]] <- is.call(recipe$replay[[own]]) && sum(recipe$origin == own) > 1
  if (any(shares)) {
    abort(
      paste(
        "{.var {name}} cannot be monotone while {.code {names(recipe$replay)[shares]}} in the",
        "formula also {cli::qty(sum(shares))}move{?s/} with it."
      ),
      i = "Let it enter the formula once."
    )
  }
}

report_monotone <- function(fit) {
  directions <- fit$settings[["monotone"]]
  if (length(directions) > 0) {
    words <- ifelse(directions > 0, "never falls in", "never rises in")
    paste("f(x)", toString(paste(words, names(directions))))
  }
}
