# A fit's observations as other packages expect them: one data frame, with the response in it.

# The training variables under the user's names, followed by the response.
training_frame <- function(object) {
  x <- object$x.train
  columns <- if (is.matrix(x)) matrix_columns(x) else as.list(x)
  names(columns) <- training_names(object)
  columns[[response_name(object)]] <- as_observed(object$y, object)
  new_frame(columns, length(object$y))
}

training_names <- function(object) {
  if (is.null(object$recipe)) object$encoding$names else names(object$x.train)
}

response_name <- function(object) {
  if (is.null(object$recipe)) {
    utils::tail(make.unique(c(training_names(object), "y")), 1)
  } else {
    term_label(object$recipe$response)
  }
}

# The functions that a response can use and still be read from new rows. Others, such as scale(),
# may have taken something from the training rows that the fit does not hold.
rowwise_functions <- c(
  c("(", "I", "+", "-", "*", "/", "^", "==", "!=", "<", "<=", ">", ">=", "!", "&", "|"),
  c("log", "log2", "log10", "log1p", "exp", "sqrt", "abs", "asinh", "factor", "as.factor")
)

# The response of a formula in `newdata`, or NULL if it cannot be read there.
read_new_response <- function(object, newdata) {
  if (is.null(object$recipe)) {
    return(NULL)
  }
  response <- list(object$recipe$response)
  newdata <- as_variables(newdata, "newdata")
  used <- free_names(response)
  if (all(used$variables %in% names(newdata)) && all(used$functions %in% rowwise_functions)) {
    evaluate_terms(response, newdata, baseenv())[[1]]
  }
}

# New responses as numbers on the scale of the fit's `y`. Missing values stay missing.
encode_response <- function(y, object, rows) {
  classes <- object$classes
  if (!is.null(classes)) {
    unknown <- setdiff(as.character(y[!is.na(y)]), classes)
    if (length(unknown) > 0) {
      abort("The response has {.val {unknown}}, but the fit's classes are {.val {classes}}.")
    }
    y <- match(as.character(y), classes) - 1
  }
  check_length(y, rows, name = "y")
}

# The precision of each of some `rows`, which are the training rows unless there is `newdata`.
row_weights <- function(object, weights, newdata, rows) {
  check_weights(weights, rows, recycle = TRUE) %||%
    (if (is.null(newdata)) object$weights) %||%
    rep(mean_weight(object), rows)
}
