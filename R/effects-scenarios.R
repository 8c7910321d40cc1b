#' Compare scenarios
#'
#' `bart_scenarios()` gives the posterior of the mean response at every combination of some values.
#' `bart_contrast()` gives the posterior of the change in it when one variable changes, taken draw
#' by draw. The other variables come from `newdata`, and the result is averaged over its rows.
#'
#' Name variables as they are in the data. Terms of a formula that read them, such as `log(x)`,
#' `I(a * b)` or `offset(x)`, follow. The average leaves out training rows of zero weight. It gives
#' the others the same weight, unless a row stands for several, by its trials or by weights that
#' count rows. Each row of `newdata` counts once, even if it is a training row; `weights` replaces
#' either rule. A new row with every predictor missing is left out of averages with a message, and
#' is `NA` under `each = TRUE`.
#'
#' @section Values as functions:
#' A value can be a function of the variable's observed values, such as `\(x) x + 100`; give several
#' as a list, whose names label them. Alone in `vary`, a function is compared with the observed
#' values. A row in which the variable is missing, and stays so, cannot be changed. It is left out
#' of averages with a message, and is `NA` under `each = TRUE`.
#'
#' @section Causal effects:
#' A contrast describes the fitted function. It is a causal effect only given
#'
#' * **no unmeasured confounding**: the model has every variable that drives both the treatment and
#'   the response, and none that the treatment affects; and
#' * **overlap**: rows like those in `newdata` occur with both treatments. Elsewhere the trees
#'   extrapolate.
#'
#' Then the contrast over the training rows is the average treatment effect, the contrast over the
#' treated rows is the effect on the treated, and `each = TRUE` gives conditional effects. The
#' intervals take the rows as fixed. For a treatment with two values, [bart_causal()] is less
#' biased.
#'
#' @param fit A fit from [bart()].
#' @param at Named list of vectors, the values to cross. `NA` is a missing value.
#' @param newdata Data frame of the other variables: one row for a base setting, or many to average
#'   over. It need not have the variables of `at` and `vary`. `NULL` means the training rows.
#' @param vary Named list of one vector of two values, such as `list(treat = c(0, 1))`. The contrast
#'   compares the second with the first.
#' @param by Character vector, columns of `newdata` or variables of the model whose subgroups are
#'   averaged apart. Missing values make a subgroup of their own.
#' @param weights Numeric vector, or a name as in `by`: each row's weight in the average, such as a
#'   survey weight.
#' @param scale String. In each draw, `"difference"` takes the first average from the second,
#'   `"ratio"` divides by it, and `"odds"` divides their odds.
#' @param each Logical: give a contrast for each row of `newdata`, in place of their average?
#' @param level Number, the posterior probability between `lwr` and `upr`.
#' @param type,times String and numeric vector, what to average, as in [predict.bart()]. Where a row
#'   has several values, the table has a column `outcome` that names them.
#' @param offset Numeric vector, the offset of each row, as in [predict.bart()].
#' @param re.form Formula or `NA`, the group effects to include, as in [predict.bart()].
#' @inheritParams bart
#' @param x A table from either function, or some of its rows.
#' @param ... For `plot()`, graphical arguments such as `main`, `xlab` and `col`. Otherwise empty.
#' @return A data frame with a row for each combination, in which the first variable of `at` changes
#'   fastest, and those of `by` after `at`. Beside those variables it has the posterior mean
#'   `estimate` and the interval from `lwr` to `upr`. A contrast adds `prob.positive`, the posterior
#'   probability that it is above zero (for a ratio, above 1), and `mcse`, the Monte Carlo error of
#'   `estimate`. `each = TRUE` adds `row`, the position in `newdata` or `fit$x.train`, which changes
#'   fastest of all. Where rows of the data were left out, `rownames(model.frame(fit))[row]` names
#'   them. A variable that has one of these names gets the suffix `.1`.
#'
#'   [posterior::as_draws()] gives the draws behind the rows. `plot()`
#'   draws curves if the first variable is a number with five values or more, and otherwise a dot
#'   and interval for each row.
#' @seealso [pdbart()]
#' @examples
#' set.seed(1)
#' fit <- bart(mpg ~ wt + hp + am, mtcars)
#' plot(bart_scenarios(fit, at = list(wt = seq(2, 5, 0.5), am = 0:1)))
#'
#' # A heavier car, at two levels of power and with a manual gearbox
#' bart_contrast(fit, list(wt = c(2, 4)), at = list(hp = c(100, 200)), data.frame(am = 1))
#'
#' # Every car half a ton heavier than it is, by gearbox
#' bart_contrast(fit, list(wt = \(x) x + 1), by = "am", scale = "ratio")
#' @export
bart_scenarios <- function(
  fit,
  at,
  newdata = NULL,
  level = 0.95,
  type = c("response", "link", "survival", "sd"),
  offset = NULL,
  nthread = NULL,
  verbose = TRUE,
  times = NULL,
  by = NULL,
  weights = NULL,
  re.form = NULL,
  ...
) {
  check_dots_empty(...)
  fit <- separate_new_groups(choose_effects(check_fit(fit), re.form))
  level <- check_probability(level)
  asked <- read_type(fit, type, times, types = averaged_types)
  at <- check_values(at, fit)
  plan <- plan_settings(fit, at, names(at), newdata, offset, by, weights)
  rows <- share_rows(plan$rows, plan$all)
  draws <- held_averages(fit, rows, list(plan$settings), asked, nthread, check_flag(verbose))[[1]]
  about <- list(level = level, quantity = name_quantity(fit, asked), chain = fit$chain)
  labels <- Reduce(cross_labels, list(plan$labels, rows$groups, value_labels(asked)))
  new_scenarios(labels, summarise_columns(draws, level), draws, about)
}

#' @rdname bart_scenarios
#' @export
bart_contrast <- function(
  fit,
  vary,
  at = NULL,
  newdata = NULL,
  each = FALSE,
  level = 0.95,
  type = c("response", "link", "survival", "sd"),
  offset = NULL,
  nthread = NULL,
  verbose = TRUE,
  times = NULL,
  by = NULL,
  weights = NULL,
  scale = c("difference", "ratio", "odds"),
  re.form = NULL,
  ...
) {
  check_dots_empty(...)
  fit <- separate_new_groups(choose_effects(check_fit(fit), re.form))
  asked <- read_type(fit, type, times, types = averaged_types)
  verbose <- check_flag(verbose)
  at <- if (length(at) > 0) check_values(at, fit)
  vary <- check_vary(check_values(vary, fit), at)
  about <- describe_contrast(fit, asked, vary, level, scale, each, weights)
  plan <- plan_settings(fit, c(vary, at), names(vary), newdata, offset, by, weights, about$each)
  labels <- take_rows(plan$labels[-1], seq(1, nrow(plan$labels), by = 2))
  contrast_table(fit, plan$rows, plan$all, plan$settings, labels, about, asked, nthread, verbose)
}

# The `settings` that cross the `values`, with their `labels`; `all` the rows; and those `rows` in
# which the variables `changed` can be.
plan_settings <- function(fit, values, changed, newdata, offset, by, weights, each = FALSE) {
  all <- background_rows(fit, newdata, offset, fixed_setting(values))
  # A row is no longer blank once a predictor is held at a value.
  if (!is.null(newdata) && length(held_predictors(fit, names(values))$positions) == 0) {
    all$blank <- blank_rows(fit, newdata)
  }
  all <- describe_subgroups(all, fit, newdata, by, weights, each)
  applied <- apply_functions(fit, values, filled_rows(all), changed)
  inform_held(applied$values, fit)
  settings <- cross_values(applied$values, length(fit$chain))
  list(settings = settings, labels = label_settings(settings), all = all, rows = applied$rows)
}

check_vary <- function(vary, at) {
  if (length(vary) == 1 && is.list(vary[[1]]) && length(vary[[1]]) == 1) {
    vary[[1]] <- c(list(observed = identity), vary[[1]])
  }
  if (length(vary) != 1 || length(vary[[1]]) != 2) {
    abort(
      "{.arg vary} must give two values of one variable, as in {.code list(treat = c(0, 1))}.",
      i = "It gives {lengths(vary)} for {.var {names(vary)}}."
    )
  }
  if (names(vary) %in% names(at)) {
    abort("{.var {names(vary)}} is in both {.arg vary} and {.arg at}.")
  }
  vary
}

# The `about` of a contrast's table.
describe_contrast <- function(fit, asked, vary, level, scale, each, weights) {
  if (check_flag(each) && !is.null(weights)) {
    abort("{.arg weights} are for an average, so they cannot go with {.code each = TRUE}.")
  }
  ends <- if (is.list(vary[[1]])) names(vary[[1]]) else format_values(vary[[1]])
  list(
    level = check_probability(level),
    quantity = name_quantity(fit, asked),
    chain = fit$chain,
    change = paste(names(vary), "from", ends[[1]], "to", ends[[2]]),
    each = as.logical(each),
    scale = check_scale(scale, fit, asked)
  )
}
