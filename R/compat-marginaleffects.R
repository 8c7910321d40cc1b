# Methods for marginaleffects, and for insight, through which it reads a model.

# marginaleffects refuses a class that is not on its list. "bart" is.
register_linear_class <- function() {
  known <- getOption("marginaleffects_model_classes")
  options(marginaleffects_model_classes = union(known, "rustbart_linear"))
}

# Its own method for "bart" refuses any fit that dbarts did not make.
#' @exportS3Method marginaleffects::sanitize_model_specific
sanitize_model_specific.rustbart <- function(
  model,
  calling_function = NULL,
  internal_call = FALSE,
  ...
) {
  if (identical(calling_function, "hypotheses")) {
    abort(
      "{.fn hypotheses} cannot test the parameters of a rustbart fit.",
      i = "Use the {.arg hypothesis} argument of {.fn predictions} or {.fn comparisons}."
    )
  }
  # slopes() arrives as an internal call of comparisons().
  if (internal_call && inherits(model, "rustbart")) {
    abort(
      "A sum of trees is a step function, and has no slope to estimate.",
      i = "Use {.fn comparisons} for the effect of a change that you choose."
    )
  }
  model
}

#' @exportS3Method marginaleffects::sanitize_model_specific
sanitize_model_specific.rustbart_linear <- sanitize_model_specific.rustbart

#' @exportS3Method marginaleffects::get_predict
get_predict.rustbart <- function(model, newdata = NULL, type = "response", ...) {
  newdata <- as.data.frame(newdata %||% get_data.rustbart(model))
  offset <- if (has_offset_argument(model)) {
    newdata[[".offset"]] %||%
      abort("The model has an offset, so {.arg newdata} needs a column {.var .offset}.")
  }
  # marginaleffects adds columns of its own, which a match by position would count.
  rows <- if (is.null(model$recipe)) {
    newdata[match_names(names(newdata), model$encoding$names, "newdata")]
  } else {
    newdata
  }
  draws <- predict.rustbart(model, rows, type, draws = TRUE, offset = offset, verbose = FALSE)
  predictions <- data.table::data.table(
    group = "main_marginaleffect",
    rowid = newdata[["rowid"]] %||% seq_len(nrow(newdata)),
    estimate = collapse::fmedian(draws)
  )
  data.table::setattr(predictions, "posterior_draws", t(draws))
}

# The uncertainty is in the draws, and the delta method has no part.
#' @exportS3Method marginaleffects::get_vcov
get_vcov.rustbart <- function(model, vcov = NULL, ...) {
  if (!is.null(vcov) && !is.logical(vcov)) {
    abort("{.arg vcov} cannot be chosen, since the intervals come from the posterior draws.")
  }
  NULL
}

has_offset_argument <- function(object) {
  object$recipe$extra_offset %||% !is.null(object$offset)
}

# insight's default would look for the data in the workspace, where it may have changed.
#' @exportS3Method insight::get_data
get_data.rustbart <- function(x, ...) {
  frame <- training_frame(x)
  if (has_offset_argument(x)) {
    own <- if (length(x$recipe$offsets) > 0) prepare_rows(x, frame, offset = 0)$offset
    frame$.offset <- x$offset - (own %||% 0)
  }
  frame$.weights <- x$weights
  take_rows(frame, weighted_rows(x))
}

# datagrid() keeps only the variables of "all" effects, so those include what the offset needs.
#' @exportS3Method insight::find_predictors
find_predictors.rustbart <- function(x, effects = "fixed", flatten = FALSE, ...) {
  variables <- if (effects == "all") {
    c(training_names(x), if (has_offset_argument(x)) ".offset")
  } else {
    intersect(model_variables(x), training_names(x))
  }
  if (flatten) variables else list(conditional = variables)
}

#' @exportS3Method insight::find_response
find_response.rustbart <- function(x, ...) {
  response_name(x)
}

#' @exportS3Method insight::find_weights
find_weights.rustbart <- function(x, ...) {
  if (!is.null(x$weights)) ".weights"
}

#' @rawNamespace S3method(insight::find_predictors, rustbart_linear, find_predictors.rustbart)
#' S3method(insight::find_response, rustbart_linear, find_response.rustbart)
#' S3method(insight::find_weights, rustbart_linear, find_weights.rustbart)
#' S3method(insight::get_data, rustbart_linear, get_data.rustbart)
#' S3method(marginaleffects::get_predict, rustbart_linear, get_predict.rustbart)
#' S3method(marginaleffects::get_vcov, rustbart_linear, get_vcov.rustbart)
NULL
