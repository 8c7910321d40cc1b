# The "rustbart" engine of parsnip::bart().

register_engine <- function() {
  for (mode in c("regression", "classification")) {
    parsnip::set_model_engine("bart", mode, "rustbart")
    parsnip::set_dependency("bart", "rustbart", "rustbart", mode)
    parsnip::set_fit("bart", mode, "rustbart", engine_fit(mode))
    parsnip::set_encoding(
      "bart",
      mode,
      "rustbart",
      list(
        predictor_indicators = "none",
        compute_intercept = FALSE,
        remove_intercept = FALSE,
        allow_sparse_x = FALSE
      )
    )
    predictions <- engine_predictions(mode)
    for (type in names(predictions)) {
      parsnip::set_pred("bart", mode, "rustbart", type, predictions[[type]])
    }
  }
  for (name in names(engine_arguments)) {
    argument <- engine_arguments[[name]]
    parameter <- list(pkg = "dials", fun = name, range = argument$range)
    parsnip::set_model_arg("bart", "rustbart", name, argument$ours, parameter, FALSE)
  }
}

# The ranges to tune over. dials' own reach a `base` of 0 and 1 and a `k` of 0, which are no prior.
engine_arguments <- list(
  trees = list(ours = "ntree", range = c(50, 500)),
  prior_terminal_node_coef = list(ours = "base", range = c(0.5, 0.99)),
  prior_terminal_node_expo = list(ours = "power", range = c(1, 3)),
  prior_outcome_range = list(ours = "k", range = c(0.5, 5))
)

# With any interface but the formula, parsnip would drop the rows that lack a predictor.
engine_fit <- function(mode) {
  list(
    interface = "formula",
    protect = c("formula", "data", "weights"),
    func = c(pkg = "rustbart", fun = "bart_engine"),
    defaults = list(family = if (mode == "regression") "gaussian" else "auto", verbose = FALSE)
  )
}

#' The function that parsnip fits with
#'
#' Turns parsnip's case weights and an engine's `offset` into a call of [bart()]. See
#' [rustbart-ecosystem].
#'
#' @param formula,data,... As in [bart()].
#' @param weights Vector of case weights as parsnip passes them: integers are frequencies.
#' @param offset Expression in the columns of `data`.
#' @return A fit from [bart()].
#' @keywords internal
#' @export
bart_engine <- function(formula, data, weights = NULL, offset = NULL, ...) {
  offset <- rlang::quo_squash(rlang::enquo(offset))
  if (!is.null(offset)) {
    if (!any(all.vars(offset) %in% names(data)) || "$" %in% all.names(offset)) {
      abort(
        "The engine's {.arg offset} must be made of columns of the data, or new rows have none.",
        i = "Add it to the data, and write {.code offset = column}."
      )
    }
    formula[[3]] <- call("+", formula[[3]], call("offset", offset))
  }
  if (is.integer(weights)) {
    data <- take_rows(data, repeated_rows(weights, ncol(data)))
    weights <- NULL
  }
  # As a value, the weights cannot be mistaken for a column.
  args <- c(list(formula, quote(data)), if (!is.null(weights)) list(weights = weights), list(...))
  fit <- do.call("bart", args)
  fit$call$weights <- if (!is.null(weights)) quote(.weights)
  fit
}

# Each row's number, as many times as its frequency.
repeated_rows <- function(frequencies, columns) {
  frequencies <- check_weights(frequencies, length(frequencies))
  check_memory(
    16 * columns * sum(frequencies),
    "Repeating each row by its frequency weight",
    "Use a sample of the rows."
  )
  rep(seq_along(frequencies), frequencies)
}

engine_predictions <- function(mode) {
  prediction <- function(post = NULL, ...) {
    args <- list(object = quote(object$fit), newdata = quote(new_data), ...)
    list(pre = checked_rows, post = post, func = c(fun = "predict"), args = args)
  }
  interval <- function(post, kind) {
    prediction(post, interval = kind, level = quote(level), se.fit = TRUE)
  }
  if (mode == "regression") {
    list(
      numeric = prediction(),
      raw = prediction(),
      conf_int = interval(credible_columns, "credible"),
      pred_int = interval(prediction_columns, "prediction")
    )
  } else {
    list(
      class = prediction(type = "class"),
      prob = prediction(probability_columns),
      raw = prediction(),
      conf_int = interval(credible_columns, "credible"),
      pred_int = prediction(indicator_columns)
    )
  }
}

checked_rows <- function(new_data, object) {
  check_wrapped_comparison()
  new_data
}

probability_columns <- function(probability, object) {
  tidy_table(as.list(as.data.frame(by_class(probability, object$fit, object$lvl))))
}

credible_columns <- function(result, object) {
  ends <- lapply(c("lwr", "upr"), interval_part, interval = result$fit)
  interval_columns(ends[[1]], ends[[2]], result$se.fit, object, "conf_int")
}

prediction_columns <- function(result, object) {
  fit <- object$fit
  normal <- family_of(fit)$identity && !family_of(fit)$robust && !has_variance(fit)
  if (!normal && object$spec$method$pred$pred_int$extras$std_error) {
    abort("A prediction interval has a {.arg std_error} only for normal noise of one variance.")
  }
  # There is an interval only if the rows had one weight.
  noise <- mean(fit$sigma^2) / max(fit$weights %||% 1)
  spread <- sqrt(result$se.fit^2 + noise)
  interval_columns(result$fit[, "lwr"], result$fit[, "upr"], spread, object, "pred_int")
}

indicator_columns <- function(probability, object) {
  level <- check_probability(object$spec$method$pred$pred_int$extras$level, "level")
  ends <- lapply(interval_ends(level), stats::qbinom, size = 1, prob = probability)
  interval_columns(ends[[1]], ends[[2]], sqrt(probability * (1 - probability)), object, "pred_int")
}

# For classification, `lower`, `upper` and `spread` have the shape of predict()'s probabilities.
interval_columns <- function(lower, upper, spread, object, type) {
  per_level <- function(prefix, values, other = NULL) {
    columns <- as.data.frame(by_class(values, object$fit, object$lvl, other))
    stats::setNames(as.list(columns), paste0(prefix, object$lvl))
  }
  columns <- if (object$spec$mode == "regression") {
    list(.pred_lower = lower, .pred_upper = upper)
  } else {
    c(per_level(".pred_lower_", lower, 1 - upper), per_level(".pred_upper_", upper, 1 - lower))
  }
  if (object$spec$method$pred[[type]]$extras$std_error) {
    errors <- if (is.matrix(spread)) per_level(".std_error_", spread) else list(.std_error = spread)
    columns <- c(columns, errors)
  }
  tidy_table(lapply(columns, unname))
}

# This package's bart() can mask parsnip's. A call meant for that one has no data: it starts with
# nothing, or with the mode.
#' @export
bart.NULL <- function(x.train, ...) {
  if (missing(x.train) && is_specification(...)) parsnip::bart(...) else NextMethod()
}

#' @export
bart.character <- function(x.train, ...) {
  is_mode <- rlang::is_string(x.train, c("regression", "classification", "unknown"))
  if (is_mode && isNamespaceLoaded("parsnip")) parsnip::bart(x.train, ...) else NextMethod()
}

is_specification <- function(...) {
  isNamespaceLoaded("parsnip") && all(...names() %in% names(formals(parsnip::bart)))
}
