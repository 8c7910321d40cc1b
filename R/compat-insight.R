# Describes a fit to insight, and through it to marginaleffects.

# insight's default would look for the data in the workspace, where it may have changed.
#' @exportS3Method insight::get_data
get_data.rustbart <- function(x, ...) {
  x <- open_fit(x)
  frame <- training_frame(x)
  if (has_offset_argument(x)) {
    frame$.offset <- x$offset - formula_offset(x, frame)
  }
  undone <- undo_response(x, frame[[response_name(x)]])
  if (is.matrix(x$y)) {
    frame[[response_name(x)]] <- NULL
  }
  frame[names(undone)] <- undone
  if (!is.null(x$weights)) {
    frame[[find_weights.rustbart(x)]] <- x$weights
  }
  frame <- take_rows(frame, weighted_rows(x))
  # marginaleffects compares each level with the first, which the fit must have seen.
  factors <- vapply(frame, is.factor, NA) & names(frame) %in% training_names(x)
  replace(frame, factors, lapply(frame[factors], droplevels))
}

# A fit holds log(y) and not y. These functions of one variable can be undone.
response_inverses <- list(
  log = exp,
  log2 = function(y) 2^y,
  log10 = function(y) 10^y,
  log1p = expm1,
  sqrt = function(y) y^2,
  factor = identity,
  as.factor = identity
)

# The variable behind the response `y`, in a named list, or NULL if it cannot be recovered.
undo_response <- function(object, y) {
  response <- object$recipe$response
  if (is.matrix(y)) {
    return(response_columns(response, unclass(y), training_names(object)))
  }
  if (is.call(response) && length(response) == 2 && is.name(response[[2]])) {
    inverse <- response_inverses[[deparse1(response[[1]])]]
    if (!is.null(inverse)) stats::setNames(list(inverse(y)), as.character(response[[2]]))
  }
}

# The columns of a response such as `Surv(time, status)` or `cbind(hits, misses)` that are
# variables.
response_columns <- function(response, y, predictors) {
  parts <- if (is.call(response)) as.list(response)[-1]
  parts <- parts[!nzchar(names(parts) %||% character(length(parts)))]
  if (length(parts) == 2 && ncol(y) == 2) {
    named <- which(vapply(parts, is.name, NA) & !as.character(parts) %in% predictors)
    stats::setNames(matrix_columns(y)[named], vapply(parts[named], as.character, ""))
  }
}

# datagrid() keeps only the variables of "all" effects, so those include what the offset needs.
#' @exportS3Method insight::find_predictors
find_predictors.rustbart <- function(x, effects = "fixed", flatten = FALSE, ...) {
  x <- open_fit(x)
  variables <- if (effects == "all") {
    c(training_names(x), if (has_offset_argument(x)) ".offset")
  } else {
    intersect(model_variables(x), training_names(x))
  }
  if (flatten) variables else list(conditional = variables)
}

#' @exportS3Method insight::find_response
find_response.rustbart <- function(x, ...) {
  x <- open_fit(x)
  response <- x$recipe$response
  variables <- setdiff(all.vars(response), training_names(x))
  picks_column <- any(c("$", "[", "[[") %in% all.names(response))
  if (length(variables) == 0 || picks_column) response_name(x) else variables
}

# The name that the weights were given by, unless another column has it.
#' @exportS3Method insight::find_weights
find_weights.rustbart <- function(x, ...) {
  x <- open_fit(x)
  if (is.null(x$weights)) {
    return(NULL)
  }
  given <- if (is.name(x$call$weights)) as.character(x$call$weights)
  # A function that passed its dots on leaves `..1` in the call.
  given <- grep("^[.][.][0-9]+$", given, value = TRUE, invert = TRUE)
  c(setdiff(given, c(training_names(x), find_response.rustbart(x))), ".weights")[[1]]
}

# insight's default fills in its many flags from family().
#' @exportS3Method insight::model_info
model_info.rustbart <- function(x, ...) {
  x <- open_fit(x)
  info <- NextMethod()
  info$is_linear <- family_of(x)$identity
  info[c("is_survival", "is_censored")] <- is_survival_fit(x)
  info$is_mixed <- length(x$recipe$groups) > 0
  replace(info, "is_bayesian", TRUE)
}

# insight's default would undo the link after averaging the draws, where it has to come before.
#' @exportS3Method insight::get_predicted
get_predicted.rustbart <- function(
  x,
  data = NULL,
  predict = c("expectation", "link", "prediction", "classification"),
  ci = NULL,
  verbose = TRUE,
  ...
) {
  types <- c(
    expectation = "response",
    link = "link",
    prediction = "response",
    classification = "class"
  )
  predict <- check_choice(
    if (identical(predict, "response")) "expectation" else predict,
    names(types),
    "predict"
  )
  ask <- function(...) stats::predict(x, data, types[[predict]], ..., verbose = verbose)
  values <- ask(...)
  ends <- if (!is.null(ci)) {
    ask(..., interval = if (predict == "prediction") "prediction" else "credible", level = ci)
  }
  structure(
    values,
    ci_data = if (!is.null(ci)) {
      data.frame(CI_low = c(interval_part(ends, "lwr")), CI_high = c(interval_part(ends, "upr")))
    },
    class = c("get_predicted", class(values))
  )
}
