# Tells DALEX what kind of model a fit is, and which class it asked about.

# insight has a generic of this name too.
#' @rawNamespace S3method(DALEX::model_info, rustbart, model_info_for_dalex)
#' S3method(DALEX::model_info, rustbart_linear, model_info_for_dalex)
model_info_for_dalex <- function(model, is_multiclass = FALSE, ...) {
  type <- if (is.null(model$classes)) {
    "regression"
  } else if (length(model$classes) > 2 && is_multiclass) {
    "multiclass"
  } else {
    "classification"
  }
  version <- as.character(utils::packageVersion("rustbart"))
  structure(list(package = "rustbart", ver = version, type = type), class = "model_info")
}

#' @exportS3Method DALEX::yhat
# nolint next: object_name_linter.
yhat.rustbart <- function(X.model, newdata, ...) {
  values <- stats::predict(X.model, newdata, ..., verbose = FALSE)
  target <- attr(X.model, "predict_function_target_column")
  if (is.null(target) || is.null(X.model$classes)) values else by_class(values, X.model)[, target]
}
