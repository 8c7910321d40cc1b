# Ordered classes, by the cumulative probit.

family_ordinal <- function() {
  new_classes_family(
    name = "ordinal",
    title = "ordinal probit model",
    claims = function(training) is.ordered(training$y) && nlevels(factor(training$y)) > 2,
    read = read_ordinal,
    settings = c("monotone", "smooth", "linear"),
    learn = learn_anchor,
    describe = function(model, data) {
      c(list(classes = length(model$classes), weights = repeats(data$weights)), model$learned)
    },
    value_names = function(fit, type, times) if (type != "link") fit$classes,
    spans = whole_spans,
    link_scale = "probit",
    known_as = c("cumulative", "probit")
  )
}

read_ordinal <- function(training) {
  y <- training$y
  if (is.character(y)) {
    abort(
      "{.arg {training$y_name}} is text, so the order of its classes is unknown.",
      i = "Give the order with {.code ordered(x, levels = )}."
    )
  }
  check_whole_weights(training$weights, "ordinal", training$source$rows)
  check_link_offset(training$offset, "probit", training$source$rows)
  response <- read_classes(training)
  response$about$ordered <- TRUE
  response
}

# The `anchor` is the cut that is held at zero. It is the one nearest the median, which the data
# place best. The `center` of f(x) gives the classes above it their share.
learn_anchor <- function(model, data) {
  totals <- class_totals(model, data) + 0.5
  below <- utils::head(cumsum(totals), -1) / sum(totals)
  anchor <- which.min(abs(below - 0.5))
  offset <- if (is.null(data$offset)) 0 else sum(proportions(row_repeats(data)) * data$offset)
  list(anchor = anchor, center = -stats::qnorm(below[[anchor]]) - offset)
}
