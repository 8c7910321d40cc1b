# Generics of stats through which other packages read a model.

#' @rdname rustbart-ecosystem
#' @exportS3Method stats::family
family.rustbart <- function(object, ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  glm_families <- list(gaussian = stats::gaussian(), probit = stats::binomial("probit"))
  glm_families[[object$family]] %||%
    abort("{.fn glm} has no family like {.val {object$family}}.")
}

#' @rdname rustbart-ecosystem
#' @exportS3Method stats::model.matrix
model.matrix.rustbart <- function(object, data = NULL, ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  rows <- if (is.null(data)) {
    training_rows(object)
  } else {
    prepare_rows(object, data, offset = 0, name = "data")
  }
  x <- encode(rows$x, object$encoding)
  colnames(x) <- object$encoding$columns
  if (inherits(object, "rustbart_linear")) cbind(`(Intercept)` = 1, x) else x
}
