#' Choose BART's prior by cross-validation
#'
#' Scores each row of a grid of settings on held-out rows, then fits all the data with the best.
#' This is the "BART-cv" of Chipman, George and McCulloch. Each fold learns its own cuts, scale of
#' y, `sigest` and formula constants, so nothing about a held-out row reaches its fit. A text
#' value that occurs only in the held-out rows counts as missing there.
#'
#' Offsets and weights are not learned again. With a formula, an offset that is computed from other
#' rows is refused, and so are weights computed from their responses. Ready-made vectors and columns
#' cannot be checked.
#'
#' The default grid has five kinds of model. `NA` is sampled.
#'
#' | Trees | `smooth` | `linear` | `k` | `power` | `base` | `sparse` |
#' |---|---|---|--:|--:|--:|---|
#' | Hard | `FALSE` | `FALSE` | 2 | 2 | 0.95 | `FALSE` |
#' | Shrunk further | `FALSE` | `FALSE` | 3 | 2 | 0.95 | `FALSE` |
#' | Deeper | `FALSE` | `TRUE` | 2 | 0.7 | 0.95 | `TRUE` |
#' | Learned | `FALSE` | `TRUE` | `NA` | `NA` | `NA` | `TRUE` |
#' | Soft | `TRUE` | `TRUE` | 2 for regression, else `NA` | `NA` | `NA` | `TRUE` |
#'
#' `grid = "authors"` crosses the authors' values: `sigdf` and `sigquant` of (3, 0.90), (3, 0.99)
#' and (10, 0.75) for regression, `k` of 1, 2, 3 and 5, and `ntree` of 50 and 200. Both grids leave
#' out what the model cannot take, and hold a setting that you pass in `...` at your value.
#'
#' @inheritParams bart
#' @param grid Data frame with a row for each setting, a named list of values to cross, or
#'   `"authors"`. It can hold `sigest`, `sigdf`, `sigquant`, `k`, `power`, `base`, `binaryOffset`,
#'   `ntree`, `sparse`, `smooth` and `linear`, in up to 10,000 rows.
#' @param folds Whole number of random folds, stratified by class or event. Or a vector that
#'   gives each row's fold, for grouped or spatial data; with a formula it can be a column of
#'   `data`, which a dot then leaves out. If the formula has [group terms][group-terms] with one
#'   grouping, random folds hold out whole groups. Otherwise, where whole `weights` count rows,
#'   they divide the copies of a row among them.
#' @param level Number, the probability in the prediction intervals whose coverage is reported.
#' @param ... For `bart_cv()`, arguments of [bart()] from `x.test` on. Unless you give `ndpost`, the
#'   fits inside folds run 250 sweeps, and the default grid gives them 1,000 of burn-in. Unless you
#'   give `ndpost` or `nchain`, they have 2 chains, and the final fit has 12 up to 20,000 rows. For
#'   the methods, arguments of [predict.bart()] or graphical ones.
#' @return A list of class `bart_cv`.
#'
#' * `results`: the grid with each row's `loss` (root mean squared error for Gaussian regression,
#'   and otherwise log loss), its standard error `se` across folds, and the `coverage` of the
#'   prediction intervals, which is `NA` except for regression.
#' * `best`: the row of the grid with the lowest loss. That loss is optimistic, having been chosen.
#' * `fit`: the fit to all rows with those settings, which `predict()`, `fitted()` and `residuals()`
#'   use.
#' * `folds`: each row's fold, or where copies were divided, their numbers by row and fold.
#'
#' `print()` shows the best 5 rows of `results`, and `plot()` the best 20.
#' @examples
#' set.seed(1)
#' tuned <- bart_cv(mpg ~ ., mtcars, grid = list(k = c(1, 3), ntree = 50), folds = 4)
#' tuned
#' plot(tuned)
#' predict(tuned, mtcars[1:3, ])
#' @export
bart_cv <- function(x.train, ...) {
  UseMethod("bart_cv", dispatch_on(x.train, ...))
}

#' @rdname bart_cv
#' @export
bart_cv.default <- function(
  x.train,
  y.train,
  grid = NULL,
  folds = 5,
  ...,
  x.test = NULL,
  weights = NULL,
  offset = NULL,
  offset.test = NULL,
  level = 0.95
) {
  check_exact_names()
  training <- as_training(x.train, y.train, weights, offset)
  given <- list(...)
  level <- check_probability(level)
  settings <- check_settings(merge_settings(given, names(formals())))
  response <- read_response(training, settings$family)
  given$family <- response$family
  nskip <- if (is.null(grid)) kinds_burn_in
  grid <- check_grid(grid, given)
  candidates <- grid_settings(grid, c(given, refit_settings(given, NROW(response$y))))
  lapply(candidates, check_family_settings, response$family)
  model <- new_model(training, response, candidates[[1]])
  groups <- held_out_groups(model, folds)
  by_copy <- length(folds) == 1 && is.null(groups) && has_copies(model)
  folds <- assign_folds(folds, training, response, groups)
  if (by_copy) {
    folds <- deal_copies(folds, training$weights)
  }
  # Unusable test rows should fail now, not after the search.
  model$coverage <- NULL
  training$encoding <- model$encoding
  prepare_test_rows(model, x.test, offset.test, "missing")

  in_folds <- if (is.null(given$ndpost)) {
    lapply(candidates, shorten_run, given, nskip)
  } else {
    candidates
  }
  search <- plan_search(training, response, folds, in_folds)
  refit_steps <- candidates[[1]]$nchain * (settings$ndpost + search$jobs[[1]]$plans[[1]]$nskip)
  progress <- new_progress(settings$verbose, search$steps + refit_steps, "Sweeps")
  results <- cbind(grid, score_search(search, level, settings$nthread, progress))
  lowest <- which.min(results$loss)
  later <- offset_progress(progress, search$steps)
  fit <- fit_bart(training, candidates[[lowest]], x.test, offset.test, progress = later)
  best <- grid[lowest, , drop = FALSE]
  result <- list(results = results, best = best, fit = fit, folds = folds, level = level)
  with_cv_call(structure(result, class = "bart_cv"), match.call())
}

#' @rdname bart_cv
#' @export
bart_cv.formula <- function(
  formula,
  data = NULL,
  grid = NULL,
  folds = 5,
  ...,
  subset,
  weights,
  offset,
  na.action = NULL
) {
  check_exact_names()
  arguments <- row_arguments()
  columns <- as_variables(data, "data")
  folds <- evaluate_argument(rlang::enquo(folds), columns)
  reserved <- equal_columns(columns, list(folds))
  training <- formula_training(formula, data, arguments, na.action, reserved)
  check_no_leak(training, arguments, columns)
  if (length(folds) == training$source$count) {
    folds <- folds[training$source$rows]
  }
  result <- with_cv_call(bart_cv.default(training, NULL, grid, folds, ...), match.call())
  if (length(reserved) > 0) {
    result$fit$call$formula <- updated_formula(training$recipe, . ~ ., linear = FALSE)
  }
  result
}

# Folds share the offsets and weights of all rows. So an offset must owe nothing to other rows, and
# a weight nothing to their responses.
check_no_leak <- function(training, arguments, data) {
  recipe <- training$recipe
  for (name in intersect(c("offset", "weights"), names(arguments))) {
    code <- rlang::quo_squash(arguments[[name]])
    if (is.call(code) && (name == "offset" || any(all.vars(code) %in% training$source$response))) {
      env <- rlang::quo_get_env(arguments[[name]])
      terms <- list(predictors = stats::setNames(list(code), term_label(code)))
      learned <- try_quietly(learn_recipe(terms, data, env, training$source$count))
      if (length(learned$variables) > 0) {
        check_fixed_terms(learned$recipe, 1, seal_recipe(learned, env)$unstable)
      }
    }
  }
  check_fixed_terms(recipe, length(recipe$terms) + seq_along(recipe$offsets))
}

# Refuses the `unstable` terms, and those at `positions` that learned constants, as scale() does.
check_fixed_terms <- function(recipe, positions, unstable = NULL) {
  written <- c(recipe$terms, recipe$offsets)[positions]
  replayed <- lapply(recipe$replay[positions], function(term) {
    do.call(substitute, list(term, as.list(recipe$parts)))
  })
  learned <- vapply(written, term_label, "") != vapply(replayed, term_label, "")
  leaking <- union(unstable, names(written)[learned])
  if (length(leaking) > 0) {
    abort(
      "{.code {leaking}} {?is/are} made from all rows, and would leak into the held-out ones.",
      i = "If nothing of the response is in it, make it a column of the data first."
    )
  }
}

# The refit gets the call to bart() that would make it, so that update() works on it.
with_cv_call <- function(result, call) {
  result$call <- tidy_call(call, "bart_cv")
  refit <- as.list(tidy_call(call, "bart"))
  refit[c("grid", "folds", "level")] <- NULL
  more <- refit_settings(refit, NROW(result$fit$y))
  result$fit$call <- as.call(c(refit, as.list(result$best), more))
  result
}

#' @rdname bart_cv
#' @param object,x A result of `bart_cv()`.
#' @exportS3Method stats::predict
predict.bart_cv <- function(object, ...) {
  stats::predict(object$fit, ...)
}

#' @rdname bart_cv
#' @exportS3Method stats::fitted
fitted.bart_cv <- function(object, ...) {
  stats::fitted(object$fit, ...)
}

#' @rdname bart_cv
#' @exportS3Method stats::residuals
residuals.bart_cv <- function(object, ...) {
  stats::residuals(object$fit, ...)
}

#' @rdname bart_cv
#' @export
print.bart_cv <- function(x, ...) {
  folds <- count_of(count_folds(x$folds), "fold")
  writeLines(sprintf("BART cross-validation: %s, %s", count_of(nrow(x$results), "setting"), folds))
  writeLines(sprintf("Best by %s:", tolower(loss_name(x))))
  shown <- best_results(x, 5)
  if (all(is.na(shown$coverage))) {
    shown$coverage <- NULL
  }
  print(shown, digits = 3, row.names = FALSE)
  invisible(x)
}

#' @rdname bart_cv
#' @export
plot.bart_cv <- function(x, ...) {
  shown <- best_results(x, 20)
  varied <- Filter(
    function(name) length(unique(x$results[[name]])) > 1 || nrow(shown) == 1,
    names(x$best)
  )
  labels <- do.call(paste, c(Map(paste, varied, "=", shown[varied]), sep = ", "))
  if (length(labels) == 0) {
    labels <- rep("as given", nrow(shown))
  }
  table <- data.frame(
    estimate = shown$loss,
    lwr = shown$loss - shown$se,
    upr = shown$loss + shown$se
  )
  plot_estimates(table, labels, list(xlab = paste(loss_name(x), "\u00b1 1 SE")), ...)
  invisible(x)
}

best_results <- function(x, count) {
  utils::head(x$results[order(x$results$loss), ], count)
}

loss_name <- function(x) {
  family_of(x$fit)$loss$name
}
