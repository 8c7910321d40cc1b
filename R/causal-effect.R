#' Treatment effects
#'
#' The posterior of a treatment's effect in a causal forest: on average, in subgroups or for each
#' row. Each draw's mean response under treatment is compared with its own without.
#'
#' @section What an interval is for:
#' An average is over the given rows, with their predictors as they are, and its interval is for the
#' expected effect in these rows. If they are a sample and the effect varies, the average in their
#' population is less certain: add `var(each$estimate) / nrow(each)` to the posterior variance, for
#' a lower bound. A row's effect is the average among all who share its moderators, and not its own
#' outcome's change.
#'
#' A training row counts as often as its trials, or its weight if the outcome is binary. A row of
#' `newdata` counts once. `weights` replaces either rule. New rows with every predictor missing are
#' treated as in [bart_scenarios()], which also says what `row` counts.
#'
#' @param fit A fit from [bart_causal()], which lists the assumptions.
#' @param estimand String, the rows to use: all (`"ate"`), the treated (`"att"`) or the controls
#'   (`"atc"`).
#' @param each Logical: give each row's effect in place of their average?
#' @param scale String. `"difference"` is the treated mean less the control mean, which for a binary
#'   outcome are probabilities. `"ratio"` divides them, and `"odds"` divides their odds.
#' @param newdata Data frame of other rows; `NULL` means the training rows. For the difference in a
#'   numeric outcome it needs only the moderators. It needs the treatment for `"att"` and `"atc"`.
#' @inheritParams bart_scenarios
#' @return A data frame as from [bart_contrast()], with `estimate`, `lwr`, `upr`, `prob.positive`
#'   and the Monte Carlo error `mcse`, after `row` and the columns of `by` where they apply.
#'   [posterior::as_draws()] gives its draws, which stay paired across rows, and `plot()` draws it.
#' @seealso [bart_effect_forest()], `vignette("causal")`
#' @examples
#' set.seed(1)
#' fit <- bart_causal(mpg ~ wt + hp + vs, mtcars, treatment = "am")
#' bart_effect(fit, "att")
#' head(bart_effect(fit, each = TRUE), 3)
#'
#' # Does the effect differ between two subgroups?
#' draws <- posterior::as_draws_matrix(bart_effect(fit, by = "vs"))
#' quantile(draws[, 2] - draws[, 1], c(0.025, 0.975))
#' @export
bart_effect <- function(
  fit,
  estimand = c("ate", "att", "atc"),
  by = NULL,
  each = FALSE,
  scale = c("difference", "ratio", "odds"),
  weights = NULL,
  newdata = NULL,
  level = 0.95,
  offset = NULL,
  nthread = NULL,
  verbose = TRUE,
  ...
) {
  check_dots_empty(...)
  fit <- check_causal_fit(fit)
  estimand <- check_choice(estimand, c("ate", "att", "atc"))
  asked <- read_type(fit, "response")
  causal <- fit$term.state$causal
  settings <- new_frame(stats::setNames(list(causal$arms), causal$treatment), 2)
  about <- describe_contrast(fit, asked, settings, level, scale, each, weights)
  model <- separate_new_groups(fit)
  # A difference in f(x) is the effect's own forest.
  if (about$scale == "difference" && is_linear_type(fit, asked)) {
    offset <- if (is.null(newdata)) without_omitted(offset, fit) else offset
    check_by_row(offset, NROW(newdata %||% fit$y), recycle = TRUE)
    model <- effect_as_fit(fit)
    settings <- offset <- NULL
  }
  all <- background_rows(model, newdata, offset, settings)
  all$blank <- blank_rows(fit, newdata)
  all <- describe_subgroups(all, fit, newdata, by, weights, about$each)
  rows <- choose_arm(filled_rows(all), fit, newdata, estimand)
  about$heading <- word_effect(about, estimand, length(rows$numbers), !is.null(weights))
  listed <- if (about$each && estimand != "ate") rows else all
  labels <- new_frame(list(), 1)
  verbose <- check_flag(verbose)
  table <- contrast_table(model, rows, listed, settings, labels, about, asked, nthread, verbose)
  structure(table, class = c("rustbart_effect", class(table)))
}

choose_arm <- function(rows, fit, newdata, estimand) {
  if (estimand == "ate") {
    return(rows)
  }
  causal <- fit$term.state$causal
  column <- read_column(causal$treatment, fit, newdata, rows$numbers, "estimand")
  kept <- which(is_treated(column, causal) == (estimand == "att"))
  if (length(kept) == 0) {
    abort(paste(
      "{.val {estimand}} needs rows where {.var {causal$treatment}} is",
      "{format_values(causal$arms)[[1 + (estimand == 'att')]]}, and there are none."
    ))
  }
  keep_rows(rows, kept)
}

word_effect <- function(about, estimand, count, weighted) {
  rows <- count_of(count, c(ate = "row", att = "treated row", atc = "control row")[[estimand]])
  over <- if (about$each) {
    "for each of"
  } else if (weighted) {
    "weighted over"
  } else {
    "averaged over"
  }
  c(
    paste0(word_change(about), " with ", about$change, ", ", over, " ", rows),
    paste0(
      interval_words(about$level),
      "s are for ",
      if (about$each) "the mean effect in rows like each" else "these rows, not their population"
    )
  )
}

#' @export
print.rustbart_effect <- function(x, ...) {
  writeLines(strwrap(attr(x, "about")$heading, getOption("width"), exdent = 2))
  NextMethod()
}
