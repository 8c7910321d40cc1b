# tidy(), glance() and augment(), with broom's names for arguments and columns.

#' @rdname rustbart-ecosystem
#' @exportS3Method generics::tidy
tidy.rustbart <- function(x, conf.int = FALSE, conf.level = 0.95, exponentiate = FALSE, ...) {
  check_dots_empty(...)
  x <- open_fit(x)
  level <- check_probability(conf.level)
  linear <- inherits(x, "rustbart_linear")
  table <- if (linear) coefficient_table(x, level) else bart_importance(x, level)
  if (check_flag(exponentiate)) {
    if (!linear) {
      abort("{.arg exponentiate} is for coefficients, and a sum of trees has none.")
    }
    table[c("estimate", "lwr", "upr")] <- exp(table[c("estimate", "lwr", "upr")])
  }
  tidy_table(list(
    term = if (linear) rownames(table) else table$variable,
    estimate = table$estimate,
    std.error = table[["sd"]],
    conf.low = if (check_flag(conf.int)) table$lwr,
    conf.high = if (conf.int) table$upr
  ))
}

#' @rdname rustbart-ecosystem
#' @exportS3Method generics::glance
glance.rustbart <- function(x, ...) {
  check_dots_empty(...)
  x <- open_fit(x)
  measures <- as.list(in_sample_fit(x))
  tidy_table(list(
    r.squared = measures[["R-squared"]],
    rmse = measures[["RMSE"]],
    accuracy = measures[["accuracy"]],
    brier = measures[["Brier score"]],
    concordance = measures[["concordance"]],
    sigma = if (!is.null(x[["sigma"]])) sigma.rustbart(x),
    lambda = if (inherits(x, "rustbart_linear")) mean(x$lambda),
    ntree = x$settings[["ntree"]],
    nchain = max(x$chain),
    ndraws = length(x$chain),
    nobs = nobs.rustbart(x)
  ))
}

#' @rdname rustbart-ecosystem
#' @exportS3Method generics::augment
augment.rustbart <- function(
  x,
  data = NULL,
  newdata = NULL,
  se_fit = FALSE,
  interval = c("none", "credible", "prediction"),
  conf.level = 0.95,
  offset = NULL,
  weights = NULL,
  type.predict = c("response", "link"),
  ...
) {
  check_dots_empty(...)
  x <- open_fit(x)
  if (!is.null(data) && !is.null(newdata)) {
    abort("Give {.arg data} for the training rows or {.arg newdata} for others, not both.")
  }
  level <- check_probability(conf.level)
  type <- check_choice(type.predict, c("response", "link"))
  request <- check_request(x, read_type(x, type), interval, level, FALSE, check_flag(se_fit))
  added <- fitted_columns(x, newdata, request, level, offset, weights)
  added$.resid <- residual_column(x, newdata, offset, if (type == "response") added$.fitted)
  if (!is.null(data)) {
    added <- lapply(added, take_rows, fitted_positions(x, data))
  }
  rows <- newdata %||% data %||% training_frame(x)
  tidy_table(replace(as.list(with_column_names(rows, x)), names(added), added))
}

# The residuals of some rows, or NULL if their response is not at hand. Martingale residuals belong
# to the training rows.
residual_column <- function(object, newdata, offset, means) {
  if (is_survival_fit(object)) {
    return(if (is.null(newdata) && is.null(offset)) family_of(object)$residuals(object))
  }
  y <- if (is.null(newdata)) object$y else read_new_response(object, newdata)
  if (is.null(y)) {
    return(NULL)
  }
  object["na.action"] <- list(NULL)
  means <- means %||% stats::predict(object, newdata, offset = offset, verbose = FALSE)
  y <- if (is.null(newdata)) y else encode_response(y, object, NROW(y))
  rows <- list(y = y, weights = NULL, yhat.train.mean = with_row_names(means, NULL))
  family_of(object)$residuals(replace(object, names(rows), rows))
}

# A table of the `columns` that are not NULL. posterior depends on tibble, so it is installed.
tidy_table <- function(columns) {
  tibble::as_tibble(Filter(Negate(is.null), columns), .name_repair = "minimal")
}

# `rows` as a list of columns, under the fit's names if they have none.
with_column_names <- function(rows, object) {
  if (is.list(rows) || !is.null(colnames(rows))) {
    return(as_variables(rows, "newdata"))
  }
  x <- as.data.frame(match_predictors(rows, object$encoding, "newdata"))
  stats::setNames(x, object$encoding$names)
}

fitted_columns <- function(object, newdata, request, level, offset, weights) {
  # A fit without trees still has its training means.
  if (
    is.null(newdata) && is.null(offset) && request$output == "means" && request$type == "response"
  ) {
    return(list(.fitted = fitted_means(object)))
  }
  object["na.action"] <- list(NULL)
  values <- predict.rustbart(
    object,
    newdata,
    type = request$type,
    interval = request$interval,
    level = level,
    se.fit = TRUE,
    offset = offset,
    weights = weights,
    verbose = FALSE
  )
  columns <- if (request$interval == "none") {
    list(.fitted = with_row_names(values$fit, NULL))
  } else {
    lapply(c(.fitted = "fit", .lower = "lwr", .upper = "upr"), interval_part, interval = values$fit)
  }
  c(columns, if (request$se.fit) list(.se.fit = values$se.fit))
}

# For each row of the training `data`, its position in the fit, or NA if it was left out.
fitted_positions <- function(object, data) {
  rows <- seq_len(NROW(data))
  kept <- setdiff(rows, if (length(rows) > NROW(object$y)) object$na.action)
  given <- lapply(with_column_names(data, object), take_rows, kept)
  training <- training_frame(object)
  shared <- intersect(training_names(object), names(given))
  same <- length(kept) == NROW(object$y) &&
    isTRUE(all.equal(given[shared], as.list(training)[shared], check.attributes = FALSE))
  if (!same) {
    abort(
      "{.arg data} does not hold the rows that the model was fitted to, in their order.",
      i = "Give other rows as {.arg newdata}."
    )
  }
  match(rows, kept)
}
