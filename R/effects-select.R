#' Select variables by a permutation test
#'
#' Finds the variables whose effect is larger than any that chance would give. It fits the data, and
#' then `nperm` copies whose responses are shuffled among the rows, and keeps the largest effect of
#' any variable in each copy. A variable is selected if its own effect exceeds all but a share
#' `alpha` of those. This is the "global max" rule of Bleich, Kapelner, George and Jensen (2014),
#' with the effect of [bart_importance()] in place of their share of splits.
#'
#' If the response depends on no variable, the chance of selecting any is at most `alpha`, however
#' many there are. That is all that is tested. A variable that is only correlated with one that
#' matters can be selected, and two that stand in for each other share their effect. A variable that
#' is not selected may still matter: the threshold is what chance gives when all the variation in
#' the response is noise.
#'
#' Weights and offsets move with their responses. So where weights count rows, repeat the rows
#' instead: a table of counts has few rows to shuffle, and little power. The rows must be
#' independent, so group terms are refused.
#'
#' @param offset Numeric vector, a known addition to f(x) on the link scale.
#' @inheritParams bart
#' @param alpha Number, the chance of selecting any variable when none matters.
#' @param nperm Whole number of permutations. The default is 99, or `5 / alpha - 1` if that is more.
#' @param ... For `bart_select()`, settings of [bart()]. Unless you give them, each fit has
#'   `ntree = 20`, `nchain = 2` and `ndpost = 250`, since few trees make the variables compete. The
#'   sparse prior is refused. For `plot()`, graphical arguments.
#' @param x The result of `bart_select()`, or some of its rows.
#' @param top Whole number of leading rows to plot.
#' @return A data frame with a row for each `variable`, largest first: whether it is `selected`, its
#'   `statistic`, the `threshold` that this must exceed, and its `p.value`, which allows for the
#'   number of variables.
#' @references Bleich, J., Kapelner, A., George, E. I. and Jensen, S. T. (2014). Variable selection
#'   for BART: an application to gene regulation. *The Annals of Applied Statistics*, 8(3),
#'   1750-1781.
#' @examples
#' set.seed(1)
#' chosen <- bart_select(Ozone ~ ., airquality)
#' chosen
#' plot(chosen)
#' @export
bart_select <- function(x.train, ...) {
  UseMethod("bart_select", dispatch_on(x.train, ...))
}

#' @rdname bart_select
#' @export
bart_select.default <- function(
  x.train,
  y.train,
  alpha = 0.05,
  ...,
  nperm = NULL,
  weights = NULL,
  offset = NULL
) {
  check_exact_names()
  training <- as_training(x.train, y.train, weights, offset)
  alpha <- check_probability(alpha)
  nperm <- check_permutations(nperm, alpha)
  settings <- selection_settings(list(...), names(formals()))
  model <- new_model(training, read_response(training, settings$family), settings)
  if (!is.null(model[["z"]])) {
    abort(
      "A model with group terms cannot be tested by shuffling its rows, which are not independent.",
      i = "Fit it with {.fn bart}, and use {.fn bart_importance}."
    )
  }
  inform_suspect_text(training$x, model$encoding)
  effects <- permuted_effects(model, nperm)
  largest <- apply(effects[, -1, drop = FALSE], 2, max)
  threshold <- sort(largest, decreasing = TRUE)[[allowed_ranks(alpha, nperm)]]
  table <- data.frame(
    variable = levels(shapley_players(model)),
    selected = effects[, 1] > threshold,
    statistic = effects[, 1],
    threshold = threshold,
    p.value = vapply(effects[, 1], function(effect) 1 + sum(largest >= effect), 0) / (nperm + 1)
  )
  new_table(table[order(-table$statistic), ], "rustbart_selection", list(alpha = alpha))
}

#' @rdname bart_select
#' @export
bart_select.formula <- function(
  formula,
  data = NULL,
  alpha = 0.05,
  ...,
  subset,
  weights,
  offset,
  na.action = NULL
) {
  check_exact_names()
  arguments <- row_arguments()
  bart_select.default(formula_training(formula, data, arguments, na.action), NULL, alpha, ...)
}

# The highest ranks among the fits that together have a chance of at most `alpha`. The margin keeps
# a product such as 0.29 * 100 from rounding down.
allowed_ranks <- function(alpha, nperm) min(floor(alpha * (nperm + 1) + 1e-9), nperm)

check_permutations <- function(nperm, alpha, most = 1e5) {
  if (5 / alpha > most) {
    abort("{.arg alpha} must be at least {5 / most}, or it would need too many permutations.")
  }
  nperm <- check_count(nperm %||% max(ceiling(5 / alpha) - 1, 99), max = most, name = "nperm")
  if (allowed_ranks(alpha, nperm) < 1) {
    abort(
      "With {nperm} permutation{?s}, nothing can be selected at {.code alpha = {alpha}}.",
      i = "Raise {.arg nperm} to at least {ceiling(1 / alpha) - 1}."
    )
  }
  nperm
}

selection_settings <- function(given, other_names) {
  own <- list(ntree = 20, nchain = 2, ndpost = 250, sparse = FALSE)
  given <- Filter(Negate(is.null), given)
  settings <- check_settings(merge_settings(
    c(given, own[setdiff(names(own), names(given))]),
    other_names
  ))
  unused <- intersect(names(given), c("keeptrees", "keeptrainfits", "printcutoffs", "printevery"))
  if (length(unused) > 0) {
    abort("{.arg {unused}} {?has/have} no part in {.fn bart_select}, which keeps no fit.")
  }
  if (settings$sparse) {
    abort(
      "{.code sparse = TRUE} lets one variable take every split even on pure noise.",
      i = "Leave it out of {.fn bart_select}."
    )
  }
  settings
}

# The effects as variables by fits: first to the data, then to each permutation.
permuted_effects <- function(model, nperm) {
  data <- model_data(model)
  count <- nrow(data$x)
  check_fit_memory(count, model$encoding, model$settings, 0)
  check_memory(32 * nperm * (length(data$y) + ncol(data$x)), "This test", "Lower {.arg nperm}.")
  moved <- intersect(c("y", "weights", "offset"), names(data))
  shuffle <- function(...) replace(data, moved, lapply(data[moved], take_rows, sample.int(count)))
  # Learned from one more shuffle, the priors treat the data like any of its permutations.
  model <- learn_priors(model, shuffle())
  # Each row has the same share in an effect, since weights leave their rows.
  x <- data$x[sample_rows(seq_len(count), importance_row_count), , drop = FALSE]
  request <- shapley_request(model, "sizes", nrow(x), rep(1 / nrow(x), nrow(x)))
  plan <- function(data) {
    job <- list(fold = 1, plans = plan_chains(model$settings), requests = list(request))
    c(job, describe_model(model, data))
  }
  jobs <- lapply(c(list(data), lapply(seq_len(nperm), shuffle)), plan)
  fold <- c(data[c("x", "grid")], list(test = list(x = x)))
  run <- model$settings
  steps <- as.double(run$nchain) * (run$nskip + run$ndpost) + nrow(x)
  progress <- new_progress(model$settings$verbose, steps * length(jobs), "Sweeps")
  args <- list(folds = list(fold), nthread = model$settings$nthread)
  matrix(
    unlist(run_tasks("rust_validate", args, list(jobs = jobs), progress, steps)),
    ncol = length(jobs)
  )
}

#' @rdname bart_select
#' @export
plot.rustbart_selection <- function(x, top = 20, ...) {
  if (!all(c("variable", "selected", "statistic", "threshold") %in% names(x))) {
    abort("Columns of this table have been removed or renamed.", i = "Select only rows of it.")
  }
  shown <- utils::head(x, check_count(top))
  table <- data.frame(estimate = shown$statistic, lwr = 0 * shown$statistic, upr = shown$statistic)
  draw <- function(..., pch = ifelse(shown$selected, 16, 1)) {
    frame <- list(xlab = "Mean absolute Shapley value (dashed: threshold)")
    plot_estimates(table, shown$variable, frame, ..., reference = shown$threshold[1], pch = pch)
  }
  draw(...)
  invisible(x)
}
