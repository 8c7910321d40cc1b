# Methods for marginaleffects, which reads a model's data through insight.

# marginaleffects refuses a class that is not on its list. "bart" is.
register_linear_class <- function() {
  known <- getOption("marginaleffects_model_classes")
  options(marginaleffects_model_classes = union(known, "rustbart_linear"))
}

# This generic is not exported, but its method for "bart" refuses any fit that dbarts did not make.
#' @exportS3Method marginaleffects::sanitize_model_specific
sanitize_model_specific.rustbart <- function(model, calling_function = NULL, ...) {
  if (identical(calling_function, "hypotheses")) {
    abort(
      "{.fn hypotheses} cannot test the parameters of a rustbart fit.",
      i = "Use the {.arg hypothesis} argument of {.fn predictions} or {.fn comparisons}."
    )
  }
  model
}

#' @exportS3Method marginaleffects::get_predict
get_predict.rustbart <- function(model, newdata = NULL, type = "response", ...) {
  newdata <- as.data.frame(newdata %||% get_data.rustbart(model))
  prediction_table(frame_draws(model, without_padding(newdata), type, ...), newdata)
}

# parsnip gives its fit the class of the engine's, after an underscore.
#' @rawNamespace S3method(marginaleffects::get_predict, "_rustbart", predict_parsnip_fit)
predict_parsnip_fit <- function(model, newdata = NULL, type = "numeric", ...) {
  if (type == "class") {
    return(NextMethod())
  }
  if ((type == "prob") == is.null(model$fit$classes)) {
    abort("{.code type = \"{type}\"} does not apply to {model$spec$mode}.")
  }
  newdata <- as.data.frame(newdata %||% get_data.rustbart(model$fit))
  draws <- frame_draws(model$fit, without_padding(newdata), "response", ...)
  if (type == "prob" && length(draws) == 1) {
    draws <- stats::setNames(list(1 - draws[[1]], draws[[1]]), model$fit$classes)
  }
  prediction_table(draws, newdata)
}

# marginaleffects adds a row for each level, and drops it afterwards. A copy of a real row in its
# place brings no message about a level that the user never gave.
without_padding <- function(newdata) {
  added <- which(newdata[["rowid"]] == -1)
  if (length(added) %in% c(0, nrow(newdata))) {
    return(newdata)
  }
  rows <- seq_len(nrow(newdata))
  take_rows(newdata, replace(rows, added, rows[-added][[1]]))
}

# The draws at the rows of a frame from get_data(), as from `draws_by_value()`. Other packages add
# columns and arguments of their own, so only those that predict() knows are passed on.
frame_draws <- function(model, newdata, type, ndraws = NULL, ...) {
  model <- open_fit(model)
  args <- list(...)
  args <- args[names(args) %in% names(formals(predict.rustbart))]
  if (has_offset_argument(model) && is.null(args$offset)) {
    args$offset <- newdata[[".offset"]] %||%
      abort("The model has an offset, so {.arg newdata} needs a column {.var .offset}.")
  }
  if (has_weighted_means(model) && type != "link") {
    args$weights <- args$weights %||% newdata[[".weights"]]
  }
  args[c("type", "draws", "verbose")] <- list(type, TRUE, FALSE)
  draws <- do.call(function(...) stats::predict(model, model_columns(model, newdata), ...), args)
  lapply(draws_by_value(draws), function(one) one[spaced_draws(model, ndraws), , drop = FALSE])
}

# A fit without a formula could match its columns by position, and would then count the others.
model_columns <- function(model, frame) {
  if (is.null(model$recipe)) {
    frame[match_names(names(frame), model$encoding$names, "newdata")]
  } else {
    frame
  }
}

# A row for each row of `newdata` and each of the matrices in `draws`.
prediction_table <- function(draws, newdata) {
  check_focal_values(newdata)
  groups <- names(draws) %||% "main_marginaleffect"
  draws <- unname(do.call(cbind, draws))
  predictions <- data.table::data.table(
    group = rep(groups, each = nrow(newdata)),
    rowid = rep(newdata[["rowid"]] %||% seq_len(nrow(newdata)), length(groups)),
    estimate = collapse::fmedian(draws)
  )
  data.table::setattr(predictions, "posterior_draws", t(draws))
}

# A comparison adds a step to the variables that the columns `term` or `contrast_*` name. Where one
# is missing, both sides would be the same row, and the effect would be 0. An NA is no way out,
# since marginaleffects then pairs the draws with the wrong rows.
check_focal_values <- function(newdata) {
  if (!any(startsWith(names(newdata), "contrast"))) {
    return(invisible())
  }
  for (name in names(Filter(anyNA, newdata))) {
    lacking <- is.na(newdata[[name]])
    if (paste0("contrast_", name) %in% names(newdata) || name %in% newdata[["term"]][lacking]) {
      abort(
        "{.var {name}} is missing in some rows, and a missing value cannot be moved by a step.",
        i = "Give the rows that have it as {.arg newdata}, or compare two values of it."
      )
    }
  }
}

# The uncertainty is in the draws, and the delta method has no part. Derivatives are refused here
# because marginaleffects buries an error from get_predict() in advice of its own.
#' @exportS3Method marginaleffects::get_vcov
get_vcov.rustbart <- function(model, vcov = NULL, ...) {
  if (!is.null(vcov) && !is.logical(vcov)) {
    abort("{.arg vcov} cannot be chosen, since the intervals come from the posterior draws.")
  }
  if (inherits(model, "rustbart")) {
    refuse_slopes()
  }
  NULL
}

#' @rawNamespace S3method(marginaleffects::get_vcov, "_rustbart", vcov_parsnip_fit)
vcov_parsnip_fit <- function(model, ...) {
  get_vcov.rustbart(model$fit, ...)
}
