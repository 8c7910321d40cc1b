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
  arguments <- c(
    trees = "ntree",
    prior_terminal_node_coef = "base",
    prior_terminal_node_expo = "power",
    prior_outcome_range = "k"
  )
  for (name in names(arguments)) {
    # dials' own range for the trees, 1 to 2,000, suits forests.
    parameter <- c(list(pkg = "dials", fun = name), if (name == "trees") list(range = c(50, 500)))
    parsnip::set_model_arg("bart", "rustbart", name, arguments[[name]], parameter, FALSE)
  }
}

# With any interface but the formula, parsnip would drop the rows that lack a predictor.
engine_fit <- function(mode) {
  regression <- mode == "regression"
  list(
    interface = "formula",
    data = c(formula = "formula", data = "data"),
    protect = c("formula", "data", if (regression) "weights"),
    func = c(pkg = "rustbart", fun = "bart"),
    defaults = c(
      # A bare `weights` would find a column of that name before the case weights.
      if (regression) list(weights = quote(.env$weights)),
      list(family = if (regression) "gaussian" else "probit", verbose = FALSE)
    )
  )
}

engine_predictions <- function(mode) {
  prediction <- function(post = NULL, ...) {
    args <- list(object = quote(object$fit), newdata = quote(new_data), ...)
    list(pre = NULL, post = post, func = c(fun = "predict"), args = args)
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

# A column for each level of the outcome, from the values for the `other` class and the `event`. A
# level without training rows has probability zero.
by_level <- function(other, event, object) {
  columns <- list(other, event, numeric(length(event)))
  stats::setNames(columns[match(object$lvl, object$fit$classes, nomatch = 3)], object$lvl)
}

probability_columns <- function(probability, object) {
  tidy_table(by_level(1 - probability, probability, object))
}

credible_columns <- function(result, object) {
  interval_columns(result$fit[, "lwr"], result$fit[, "upr"], result$se.fit, object, "conf_int")
}

prediction_columns <- function(result, object) {
  noise <- mean(object$fit$sigma^2) / mean_weight(object$fit)
  spread <- sqrt(result$se.fit^2 + noise)
  interval_columns(result$fit[, "lwr"], result$fit[, "upr"], spread, object, "pred_int")
}

indicator_columns <- function(probability, object) {
  level <- check_probability(object$spec$method$pred$pred_int$extras$level, "level")
  ends <- lapply(interval_ends(level), stats::qbinom, size = 1, prob = probability)
  interval_columns(ends[[1]], ends[[2]], sqrt(probability * (1 - probability)), object, "pred_int")
}

# For classification, `lower` and `upper` are the event's.
interval_columns <- function(lower, upper, spread, object, type) {
  columns <- if (object$spec$mode == "regression") {
    list(.pred_lower = lower, .pred_upper = upper)
  } else {
    stats::setNames(
      c(by_level(1 - upper, lower, object), by_level(1 - lower, upper, object)),
      paste0(rep(c(".pred_lower_", ".pred_upper_"), each = length(object$lvl)), object$lvl)
    )
  }
  columns$.std_error <- if (object$spec$method$pred[[type]]$extras$std_error) spread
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
