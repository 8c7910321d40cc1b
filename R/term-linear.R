# The option `linear`: a shrunken linear term beside the trees, and its coefficients.

# The encoded columns of the term.
learn_linear <- function(model, training) {
  named <- model$settings[["linear"]]
  if (isFALSE(named %||% FALSE)) {
    return(NULL)
  }
  encoding <- model$encoding
  factors <- is_factor_type(encoding$types)
  monotone <- encoding$names %in% names(model$settings[["monotone"]])
  used <- if (isTRUE(named)) !factors & !monotone else named_predictors(model, named, "linear")
  if (any(used & factors)) {
    abort("{.arg linear} takes numeric predictors, not {.var {encoding$names[used & factors]}}.")
  }
  if (any(used & monotone)) {
    abort(
      "{.var {encoding$names[used & monotone]}} is in both {.arg linear} and {.arg monotone}.",
      i = "A slope could undo the order."
    )
  }
  if (any(used)) which(used[encoding$variable])
}

describe_linear_term <- function(model, data) {
  columns <- model$term.state[["linear"]]
  if (is.null(columns)) {
    return(list())
  }
  predictors <- seq_len(max(length(family_of(model)$forests(model)), 1))
  lapply(predictors, function(j) list(name = "linear", columns = columns, predictor = j))
}

report_linear <- function(fit) {
  count <- length(fit$term.state[["linear"]])
  if (count > 0) {
    paste0("A linear term in ", count_of(count, "column"), "; see coef()")
  }
}

#' The slopes of a fit's linear term
#'
#' Gives the coefficients of the term that `bart(linear = )` adds, as the change on the link scale
#' for one unit of each predictor. Dates count in days, and times in seconds. There is no intercept,
#' since the trees hold the level.
#'
#' The slopes are shrunk, and the trees can take up part of any trend. So they describe one part of
#' f(x), and chains agree on them more slowly than on f(x) itself. For the whole
#' effect of a predictor, use [bart_contrast()] or [pdbart()].
#'
#' @param object A fit from [bart()].
#' @param draws Logical: give every draw in place of the means?
#' @param complete Logical: include the columns that were constant in training, as `NA`?
#' @param parm Vector of the names or positions of the columns. The default is all.
#' @param level Number, the posterior probability within the intervals.
#' @param ... Must be empty.
#' @return A named vector, or a matrix of draws by columns. A multinomial fit has one more
#'   dimension, for the classes.
#'   `confint()` gives columns by the two ends of a credible interval, then any
#'   classes. Without a linear term, both are errors that say what to use.
#' @examples
#' set.seed(1)
#' fit <- bart(mpg ~ wt + hp + qsec, mtcars, linear = TRUE)
#' coef(fit)
#' confint(fit)
#' @exportS3Method stats::coef
coef.rustbart <- function(object, draws = FALSE, complete = TRUE, ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  draws <- check_flag(draws)
  complete <- check_flag(complete)
  columns <- object[["term.state"]][["linear"]]
  if (is.null(columns)) {
    abort(
      "A sum of trees has no coefficients.",
      i = "For the change that a variable makes, with an interval, use {.fn bart_contrast}.",
      i = "For its shape use {.fn pdbart}, and for a ranking {.fn bart_importance}.",
      i = "For slopes, fit with {.code linear = TRUE}, or use {.fn bayes_ridge}."
    )
  }
  stored <- stored_trees(object)
  terms <- term_positions(stored, "linear")
  if (!complete) {
    columns <- stored$terms[[terms[[1]]]]$columns
  }
  labels <- family_of(object)$forests(object)
  slopes <- array(
    unlist(lapply(terms, slope_draws, stored, columns, length(object$chain))),
    c(length(object$chain), length(columns), if (!is.null(labels)) length(labels)),
    c(list(NULL, object$encoding$columns[columns]), if (!is.null(labels)) list(labels))
  )
  if (draws) slopes else colMeans(slopes)
}

#' @rdname coef.rustbart
#' @exportS3Method stats::confint
confint.rustbart <- function(object, parm = NULL, level = 0.95, ...) {
  check_dots_empty(...)
  ends <- interval_ends(check_probability(level))
  slopes <- coef.rustbart(object, draws = TRUE)
  found <- apply(slopes, seq_along(dim(slopes))[-1], stats::quantile, ends, na.rm = TRUE)
  rownames(found) <- interval_labels(ends)
  found <- aperm(found, union(2:1, seq_along(dim(found))))
  chosen <- match_positions(parm %||% rownames(found), rownames(found), "parm")
  if (is.matrix(found)) found[chosen, , drop = FALSE] else found[chosen, , , drop = FALSE]
}

# Draws by `columns`, in the user's units.
slope_draws <- function(position, stored, columns, draws) {
  numbers <- run_core(rust_numbers, list(trees = stored, which_terms = position, nthread = 1))
  term <- stored$terms[[position]]
  slopes <- matrix(numbers * read_doubles(stored$steps)[[term$predictor]], ncol = draws)
  t((slopes / read_doubles(term$spreads))[match(columns, term$columns), , drop = FALSE])
}
