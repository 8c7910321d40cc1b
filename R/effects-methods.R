#' Standard methods for a BART fit
#'
#' These follow R's conventions for model objects.
#'
#' * `fitted()` gives the posterior means at the training rows; for classes, probabilities.
#' * `residuals()` gives the response less those; for survival times, martingale residuals.
#' * `sigma()` gives the posterior mean of sigma, or 1 for a family that has none.
#' * `nobs()` counts the rows with positive weight, and for `cbind()` with a trial.
#' * `simulate()` draws new responses at the training rows, each column from one posterior draw.
#' * `update()` fits again with other arguments.
#' * `formula()`, `terms()` and `model.frame()` need a fit made from a formula.
#'
#' @param object,x,formula A fit from [bart()].
#' @param type String: `"response"`, or for normal errors, two classes and counts `"pearson"`,
#'   `"deviance"` or `"working"`, as in [residuals.glm()]. For survival times, `"martingale"` is the
#'   same as `"response"`.
#' @param data Data frame of rows. The default is the training rows.
#' @param na.action Function such as [stats::na.omit()]. By default no row is left out.
#' @param nsim Whole number of responses to simulate.
#' @param seed Whole number for [set.seed()], or `NULL` to go on with the current stream.
#' @param formula. Formula of changes, in which a dot stands for that side of the fit's formula.
#' @param evaluate Logical: fit the model? If `FALSE`, `update()` returns the call.
#' @param ... For `update()`, arguments of [bart()]. `print()`, `nobs()`, `formula()` and `terms()`
#'   ignore what other packages pass here. Otherwise it must be empty.
#' @return As the generic describes.
#' @examples
#' set.seed(1)
#' fit <- bart(mpg ~ wt + hp, mtcars)
#' sigma(fit)
#' head(residuals(fit))
#' head(simulate(fit, 2))
#' update(fit, . ~ . + qsec, ntree = 50)
#' @name rustbart-methods
NULL

#' @rdname rustbart-methods
#' @exportS3Method stats::fitted
fitted.rustbart <- function(object, ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  by_training_row(fitted_means(object), object)
}

#' @rdname rustbart-methods
#' @exportS3Method stats::residuals
residuals.rustbart <- function(object, type = "response", ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  by_training_row(typed_residuals(object, type), object)
}

# Names the training rows, and pads those that na.exclude() left out.
by_training_row <- function(values, object) {
  stats::napredict(object$na.action, with_row_names(values, object[["row.names"]]))
}

fitted_means <- function(object) {
  object <- open_fit(object)
  kept <- object[["yhat.train.mean"]] %||% object[["means"]]
  if (!is.null(kept)) {
    return(kept)
  }
  request <- c(read_type(object, "response"), output = "means")
  shape_values(summarise_rows(object, training_rows(object), request), request)
}

#' @rdname rustbart-methods
#' @exportS3Method stats::sigma
sigma.rustbart <- function(object, ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  mean(object[["sigma"]] %||% 1)
}

#' @rdname rustbart-methods
#' @exportS3Method stats::nobs
nobs.rustbart <- function(object, ...) {
  length(observed_rows(open_fit(object)))
}

#' @rdname rustbart-methods
#' @exportS3Method stats::simulate
simulate.rustbart <- function(object, nsim = 1, seed = NULL, ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  nsim <- check_count(nsim)
  check_memory(32 * nsim * NROW(object$y), "The simulation", "Lower {.arg nsim}.")
  simulate_with_seed(seed, {
    draws <- sample.int(length(object$chain), nsim, replace = nsim > length(object$chain))
    own <- list(weights = draw_weights(object, NULL, NULL, training_rows(object)))
    y <- t(ask_draws(object, list(quantity = "random"), draws, own = own))
    columns <- lapply(seq_len(nsim), function(j) {
      as_observed(stats::napredict(object$na.action, y[, j]), object)
    })
    labels <- names(by_training_row(seq_len(nrow(y)), object))
    named_rows(stats::setNames(columns, paste0("sim_", seq_len(nsim))), NROW(columns[[1]]), labels)
  })
}

# Evaluates `result` under simulate()'s convention: a `seed` leaves the user's stream untouched, and
# the attribute "seed" can repeat the result.
simulate_with_seed <- function(seed, result) {
  if (!is.null(seed)) {
    check_count(seed, min = -.Machine$integer.max)
  }
  if (!exists(".Random.seed", globalenv())) {
    stats::runif(1)
  }
  state <- get(".Random.seed", globalenv())
  if (!is.null(seed)) {
    previous <- state
    on.exit(list2env(list(.Random.seed = previous), globalenv()))
    set.seed(seed)
    state <- structure(seed, kind = as.list(RNGkind()))
  }
  structure(result, seed = state)
}

#' @rdname rustbart-methods
#' @exportS3Method stats::update
update.rustbart <- function(
  object,
  formula., # nolint: object_name_linter.
  ...,
  evaluate = TRUE
) {
  object <- open_fit(object)
  call <- object$call
  if (identical(call, axed_call)) {
    abort(
      "This fit lost its call to {.pkg butcher}, so it cannot be updated.",
      i = "Update the original fit, or fit the model again."
    )
  }
  if (!missing(formula.)) {
    change <- check_formula(formula.)
    linear <- inherits(object, "rustbart_linear")
    if (linear) {
      check_intercept(change[[length(change)]])
    }
    call$formula <- updated_formula(stored_recipe(object), change, linear)
  }
  changes <- match.call(expand.dots = FALSE)$...
  if (sum(nzchar(names(changes))) < length(changes)) {
    abort("The arguments to change need their names.")
  }
  # NULL takes an argument out of the call.
  call <- as.list(call)
  call[names(changes)] <- as.list(changes)
  call <- as.call(Filter(Negate(is.null), call))
  lost <- names(Filter(function(part) identical(part, unstored), as.list(call)))
  if (length(lost) > 0) {
    abort("The fit does not store its {.arg {lost}}.", i = "Pass {.arg {lost}} to {.fn update}.")
  }
  if (!check_flag(evaluate)) {
    return(call)
  }
  # Another package may have a bart() earlier on the search path.
  call[[1]] <- call("::", quote(rustbart), call[[1]])
  eval(call, parent.frame())
}

check_formula <- function(formula) {
  tryCatch(stats::as.formula(formula), error = function(error) {
    abort("{.arg formula.} must be a formula, not {describe(formula)}.")
  })
}

#' @rdname rustbart-methods
#' @exportS3Method stats::formula
formula.rustbart <- function(x, ...) {
  recipe_formula(stored_recipe(x))
}

#' @rdname rustbart-methods
#' @exportS3Method stats::terms
terms.rustbart <- function(x, ...) {
  recipe_terms(stored_recipe(x))
}

#' @rdname rustbart-methods
#' @exportS3Method stats::model.frame
model.frame.rustbart <- function(formula, data = NULL, na.action = NULL, ...) {
  check_dots_empty(..., .known = c("data", "na.action"))
  formula <- open_fit(formula)
  if (!is.null(data) || !is.null(na.action)) {
    return(new_model_frame(formula, data %||% training_frame(formula), na.action))
  }
  recipe <- stored_recipe(formula)
  terms <- Map(
    function(label, columns) {
      if (length(columns) == 1) {
        recipe$predictors[[columns]]
      } else {
        do.call(cbind, unclass(recipe$predictors)[columns])
      }
    },
    names(recipe$terms),
    split(seq_along(recipe$origin), recipe$origin)
  )
  response <- stats::setNames(list(as_observed(formula$y, formula)), term_label(recipe$response))
  extras <- Filter(
    Negate(is.null),
    list(`(weights)` = formula$weights, `(offset)` = formula$offset)
  )
  positions <- length(recipe$terms) + seq_along(recipe$offsets)
  offsets <- replay_values(recipe, positions, unclass(formula$x.train), NROW(formula$y))
  groups <- group_frame(formula)
  columns <- c(response, terms, groups[setdiff(names(groups), names(terms))], offsets, extras)
  frame <- named_rows(columns, NROW(formula$y), formula[["row.names"]])
  # Terms with a dot are enough to mark the response, and take no time with thousands of columns.
  marker <- stats::terms(
    stats::as.formula(call("~", recipe$response, quote(.)), baseenv()),
    allowDotAsName = TRUE
  )
  structure(frame, terms = marker, na.action = formula$na.action)
}

stored_recipe <- function(object) {
  open_fit(object)$recipe %||% abort("This fit was not made from a formula.")
}
