#' Compare scenarios
#'
#' `bart_scenarios()` gives the posterior of the mean response at every combination of some values.
#' `bart_contrast()` gives the posterior of the change in it when one variable changes, taken draw
#' by draw. The other variables come from `newdata`, and the result is averaged over its rows.
#'
#' Name variables as they are in the data. Terms of a formula that read them, such as `log(x)`,
#' `I(a * b)` or `offset(x)`, follow. The average gives each row the same weight, and leaves out
#' training rows of zero weight.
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
#' intervals take the rows as fixed. `vignette("reading")` has an example.
#'
#' @param fit A fit from [bart()].
#' @param at Named list of vectors, the values to cross. `NA` is a missing value.
#' @param newdata Data frame of the other variables: one row for a base setting, or many to average
#'   over. It need not have the variables of `at` and `vary`. `NULL` means the training rows.
#' @param vary Named list of one vector of two values, such as `list(treat = c(0, 1))`. The contrast
#'   is the second less the first.
#' @param each Logical: give a contrast for each row of `newdata`, in place of their average?
#' @param level Number, the posterior probability between `lwr` and `upr`.
#' @param type,times String and numeric vector, what to average, as in [predict.bart()]. Where a row
#'   has several values, the table has a column `outcome` that names them.
#' @param offset Numeric vector, the offset of each row, as in [predict.bart()].
#' @inheritParams bart
#' @param x A table from either function, or some of its rows.
#' @param ... For `plot()`, graphical arguments such as `main`, `xlab` and `col`. Otherwise empty.
#' @return A data frame with a row for each combination, in which the first variable of `at` changes
#'   fastest. Beside those variables it has the posterior mean `estimate` and the interval from
#'   `lwr` to `upr`. A contrast adds `prob.positive`, the posterior probability that it is above
#'   zero. `each = TRUE` adds `row`, the position in `newdata` or `fit$x.train`, which changes
#'   fastest of all. A variable that has one of these names gets the suffix `.1`.
#'
#'   [posterior::as_draws()] gives the draws behind the rows, unless they would pass 1 GB. `plot()`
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
  ...
) {
  check_dots_empty(...)
  fit <- check_fit(fit)
  level <- check_probability(level)
  asked <- read_type(fit, type, times, types = averaged_types)
  settings <- cross_values(check_values(at, fit), length(fit$chain))
  rows <- background_rows(fit, newdata, offset, settings)
  draws <- held_averages(fit, rows, list(settings), asked, nthread, check_flag(verbose))[[1]]
  about <- list(level = level, quantity = name_quantity(fit, asked), chain = fit$chain)
  new_scenarios(by_value(settings, asked), summarise_columns(draws, level), draws, about)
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
  ...
) {
  check_dots_empty(...)
  fit <- check_fit(fit)
  level <- check_probability(level)
  asked <- read_type(fit, type, times, types = averaged_types)
  verbose <- check_flag(verbose)
  at <- if (length(at) > 0) check_values(at, fit)
  vary <- check_vary(check_values(vary, fit), at)
  settings <- cross_values(c(vary, at), length(fit$chain))
  rows <- background_rows(fit, newdata, offset, settings)
  first <- seq(1, nrow(settings), by = 2)
  labels <- take_rows(settings[-1], first)
  ends <- format_values(vary[[1]])
  about <- list(
    level = level,
    quantity = name_quantity(fit, asked),
    chain = fit$chain,
    change = paste(names(vary), "from", ends[[1]], "to", ends[[2]]),
    each = check_flag(each)
  )
  if (about$each && !is.null(asked$labels)) {
    abort("{.code each = TRUE} needs one value for each row.")
  }
  if (about$each) {
    return(row_contrasts(fit, rows, settings, labels, about, asked, nthread, verbose))
  }
  draws <- held_averages(fit, rows, list(settings), asked, nthread, verbose)[[1]]
  draws <- draws[, c(FALSE, TRUE), drop = FALSE] - draws[, c(TRUE, FALSE), drop = FALSE]
  new_scenarios(by_value(labels, asked), summarise_changes(draws, level), draws, about)
}

# The `settings` once for each of a row's values, if it has several.
by_value <- function(settings, asked) {
  if (is.null(asked$labels)) {
    return(settings)
  }
  count <- nrow(settings)
  repeated <- take_rows(settings, rep(seq_len(count), length(asked$labels)))
  new_frame(c(repeated, list(outcome = rep(asked$labels, each = count))), nrow(repeated))
}

check_vary <- function(vary, at) {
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

summarise_changes <- function(draws, level) {
  cbind(summarise_columns(draws, level), prob.positive = colMeans(draws > 0))
}

# Each odd row of `settings` is compared with the next, for a block of rows at a time.
row_contrasts <- function(fit, rows, settings, labels, about, asked, nthread, verbose) {
  count <- nrow(rows$x)
  total <- as.double(count) * nrow(labels)
  keep <- 8 * total * length(fit$chain) <= limits$fit_bytes
  blocks <- row_blocks(count, length(fit$chain))
  progress <- new_progress(verbose, total, "Rows")
  tables <- list()
  draws <- list()
  for (pair in seq_len(nrow(labels))) {
    sides <- lapply(2 * pair - 1:0, function(row) hold_rows(fit, rows, take_rows(settings, row)))
    for (block in blocks) {
      ends <- lapply(sides, function(side) {
        summarise_rows(fit, lapply(side, take_rows, block), c(asked, output = "draws"), nthread)
      })
      changes <- ends[[2]] - ends[[1]]
      tables <- c(tables, list(summarise_changes(changes, about$level)))
      draws <- c(draws, if (keep) list(changes))
      if (!is.null(progress)) {
        progress((pair - 1) * count + max(block))
      }
    }
  }
  labels <- take_rows(labels, rep(seq_len(nrow(labels)), each = count))
  labels <- new_frame(c(list(row = rep_len(rows$numbers, total)), labels), total)
  new_scenarios(labels, do.call(rbind, tables), do.call(cbind, draws), about)
}
