# Generics of stats through which other packages read a model.

#' @rdname rustbart-ecosystem
#' @exportS3Method stats::family
family.rustbart <- function(object, ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  family <- family_of(object)
  eval(family$glm) %||% family$fitted_glm(object) %||% named_family(family$known_as)
}

# A family that glm() cannot fit has a name and a link, but no variance function.
named_family <- function(names) {
  link <- stats::make.link(names[[2]])[c("linkfun", "linkinv", "mu.eta")]
  structure(c(list(family = names[[1]], link = names[[2]]), link), class = "family")
}

# The training responses on the scale of their means, for `what` needs one such number in each row.
observed_means <- function(object, what) {
  if (is_survival_fit(object) || !is.null(read_type(object, "response")$labels)) {
    abort("{what} needs one observed number in each row, which {.val {object$family}} lacks.")
  }
  if (is.matrix(object$y)) binomial_rows(object)$y else object$y
}

#' @rdname rustbart-ecosystem
#' @exportS3Method stats::model.matrix
model.matrix.rustbart <- function(object, data = NULL, ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  rows <- if (is.null(data)) {
    training_rows(object)
  } else {
    prepare_rows(choose_effects(object, NA), data, offset = 0, name = "data")
  }
  x <- encode(rows$x, object$encoding)
  if (inherits(object, "rustbart_linear")) {
    x <- cbind(1, linear_design(x, object))
    return(structure(x, dimnames = list(NULL, names(stats::coef(object)))))
  }
  structure(x, dimnames = list(NULL, object$encoding$columns))
}

# The residuals of residuals.glm(), about the posterior mean response.
typed_residuals <- function(object, type) {
  refuse_foreign_type(type)
  own <- c("response", family_of(object)$residual_name)
  type <- check_choice(type, c(own, "pearson", "deviance", "working"))
  errors <- family_of(object)$residuals(object)
  if (type %in% own) {
    return(errors)
  }
  family <- stats::family(object)
  if (is.null(family$variance)) {
    abort("The family {.val {object$family}} has no {.val {type}} residuals.")
  }
  means <- fitted_means(object)
  weights <- row_sizes(object)
  observed <- observed_means(object, "A residual")
  switch(
    type,
    pearson = errors * sqrt(weights / family$variance(means)),
    deviance = sign(errors) * sqrt(family$dev.resids(observed, means, weights)),
    working = errors / family$mu.eta(family$linkfun(means))
  )
}

# The model frame of other rows, with the response if it can be read from them.
new_model_frame <- function(object, data, na.action) {
  terms <- stats::terms(object)
  if (is.null(read_new_response(object, data))) {
    terms <- stats::delete.response(terms)
  }
  stats::model.frame(terms, data, na.action = na.action %||% stats::na.pass)
}

# A function that keeps, of anything with a value for each row of `newdata`, the rows that
# `na.action` keeps. It sees only the model's variables.
row_keeper <- function(object, newdata, na.action) {
  if (is.null(newdata) || is.null(na.action)) {
    return(identity)
  }
  columns <- with_column_names(newdata, object)
  used <- unclass(columns)[intersect(training_names(object), names(columns))]
  complete <- do.call(stats::complete.cases, unname(used))
  kept <- match.fun(na.action)(data.frame(row = seq_along(complete), ifelse(complete, 0, NA)))$row
  function(values) {
    if (NROW(values) != length(complete) || length(kept) == length(complete)) {
      values
    } else if (length(dim(values)) == 2) {
      values[kept, , drop = FALSE]
    } else {
      values[kept]
    }
  }
}
