#' Standard methods for a BART fit
#'
#' These follow R's conventions for model objects.
#'
#' * `fitted()` gives the posterior means at the training rows; for probit, probabilities.
#' * `residuals()` gives the response less those.
#' * `sigma()` gives the posterior mean of sigma, which is 1 for probit.
#' * `nobs()` counts the rows with positive weight.
#' * `simulate()` draws new responses at the training rows, each column from one posterior draw.
#' * `update()` fits again with other arguments.
#' * `formula()`, `terms()` and `model.frame()` need a fit made from a formula.
#'
#' @param object,x,formula A fit from [bart()].
#' @param type String: `"response"`, or as in [residuals.glm()] `"pearson"`, `"deviance"` or
#'   `"working"`.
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
  object[["yhat.train.mean"]] %||%
    object[["probabilities"]] %||%
    c(summarise_rows(object, training_rows(object), "means", object$family == "probit"))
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
  length(weighted_rows(open_fit(object)))
}

#' @rdname rustbart-methods
#' @exportS3Method stats::simulate
simulate.rustbart <- function(object, nsim = 1, seed = NULL, ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  nsim <- check_count(nsim)
  if (!is.null(seed)) {
    check_count(seed, min = -.Machine$integer.max)
  }
  check_memory(32 * nsim * length(object$y), "The simulation", "Lower {.arg nsim}.")
  simulate_with_seed(seed, {
    draws <- sample.int(length(object$chain), nsim, replace = nsim > length(object$chain))
    y <- t(draw_responses(object, chosen_draws(object, draws), draws, object$weights))
    columns <- lapply(seq_len(nsim), function(j) {
      as_observed(stats::napredict(object$na.action, y[, j]), object)
    })
    new_frame(stats::setNames(columns, paste0("sim_", seq_len(nsim))), length(columns[[1]]))
  })
}

# Some draws of f at every training row, without ever holding all draws at once.
chosen_draws <- function(object, draws) {
  blocks <- row_blocks(length(object$y), length(object$chain))
  chosen <- function(block) training_draws(object, block)[draws, , drop = FALSE]
  do.call(cbind, lapply(blocks, chosen))
}

# New responses about `f`, a matrix of the given posterior `draws` by rows. A row of zero weight has
# no finite variance, and gets NA.
draw_responses <- function(object, f, draws, weights = NULL) {
  noise <- stats::rnorm(length(f))
  if (object$family == "probit") {
    return((f + noise > 0) + 0)
  }
  spread <- if (is.null(weights)) {
    1
  } else {
    rep(ifelse(weights > 0, 1 / sqrt(weights), NA), each = nrow(f))
  }
  f + noise * object$sigma[draws] * spread
}

# Zeros and ones in the form that the response had.
as_observed <- function(y, object) {
  if (object$family != "probit" || identical(object$classes, c("0", "1"))) {
    return(y)
  }
  if (identical(object$classes, c("FALSE", "TRUE"))) {
    y == 1
  } else {
    factor(object$classes[y + 1], object$classes)
  }
}

# Evaluates `result` under simulate()'s convention: a `seed` leaves the user's stream untouched, and
# the attribute "seed" can repeat the result.
simulate_with_seed <- function(seed, result) {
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
  offsets <- replay_values(recipe, positions, unclass(formula$x.train), length(formula$y))
  columns <- c(response, terms, offsets, extras)
  frame <- named_rows(columns, length(formula$y), formula[["row.names"]])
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
