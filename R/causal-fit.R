#' Fit a causal forest
#'
#' Fits the Bayesian causal forest of Hahn, Murray and Carvalho: one forest for the outcome, and one
#' for the effect of a treatment on it. A plain fit shrinks the effect toward zero, and under strong
#' confounding mistakes part of the outcome for it. [bart_effect()] gives the effects.
#'
#' @section Assumptions:
#' The results are causal effects only if
#'
#' * **nothing unmeasured confounds**: the predictors hold all that drives both the treatment and
#'   the outcome, and nothing that the treatment affects. No data can show this;
#' * **the arms overlap**: every kind of row could have had either treatment. `summary()` and
#'   `plot()` check this; and
#' * **rows do not interfere**: one row's treatment does not change another's outcome.
#'
#' @section The model:
#' With z = 1 for the treated, and the propensity score p(x), the outcome on the link scale is
#'
#' m(x, p(x)) + a * (z - mean(z)) + t(x) * (z - p(x)),
#'
#' so the effect is a + t(x). The constant a has a wide prior. The forest t has half of `ntree`
#' trees, and a learned scale that shrinks it toward zero unless the data show that the effect
#' varies. Its k is `k[effect]` in `parameters`. `sparse` defaults to `TRUE` for both forests, and
#' `k`, which is that of m, to `NA`. `vignette("model")` has the priors.
#'
#' A fitted score is the posterior mean from a probit fit of the treatment to the predictors. It
#' ignores group terms, so give your own if the groups drive the treatment.
#'
#' @section Other functions:
#' [predict.bart()], [bart_contrast()], [pdbart()] and the rest describe the outcome, and new rows
#' need the treatment. To ask them about the effect, use [bart_effect_forest()].
#'
#' @param formula Formula such as `y ~ .`, as for [bart()]. The outcome is numbers or two classes. A
#'   dot leaves out the treatment and the score, and no term may be computed from the treatment.
#' @param data Data frame.
#' @param treatment String, the name of a column of `data` with two values and none missing. The
#'   treated are those with `TRUE`, the larger number, the later level of a factor, or the text that
#'   sorts last. `print()` says which. Leave a third arm out with `subset`, not with zero weights.
#' @param propensity Each row's probability of being treated, as the name of a column or a numeric
#'   vector. `NULL` fits it. To predict outcomes with a given score, new rows need it in the same
#'   column, or after a vector in one called `propensity`.
#' @param moderators Character vector or one-sided formula, the variables that the effect may depend
#'   on. `NULL` means all.
#' @param ... Settings of [bart()], such as `ndpost`, `family` and `smooth`, but not `monotone`. The
#'   family can be `"gaussian"`, `"student"`, `"probit"` or `"logit"`.
#' @param offset Numeric vector, a known addition to f(x) on the link scale.
#' @inheritParams bart
#' @return A fit as from [bart()], with the further class `rustbart_causal`. Its component
#'   `propensity` holds the training rows' scores, and `treated` says which were treated.
#' @references
#' Hahn, P. R., Murray, J. S. and Carvalho, C. M. (2020). Bayesian regression tree models for causal
#' inference: regularization, confounding, and heterogeneous effects. *Bayesian Analysis*, 15(3),
#' 965-1056.
#' @seealso [summary.rustbart_causal()], `vignette("causal")`
#' @examples
#' set.seed(1)
#' study <- data.frame(age = runif(300, 20, 70), smoker = runif(300) < 0.4)
#' study$drug <- rbinom(300, 1, study$age / 90)
#' study$pressure <- 100 + study$age / 2 - study$drug * (4 + 4 * study$smoker) + rnorm(300, sd = 4)
#' fit <- bart_causal(pressure ~ ., study, treatment = "drug")
#' fit
#' bart_effect(fit, by = "smoker")
#' @export
bart_causal <- function(
  formula,
  data,
  treatment,
  propensity = NULL,
  moderators = NULL,
  ...,
  subset,
  weights,
  na.action = NULL,
  offset
) {
  check_exact_names()
  settings <- causal_settings(list(...))
  if (missing(formula) || !inherits(formula, "formula") || missing(data) || missing(treatment)) {
    abort("{.fn bart_causal} needs a {.arg formula}, its {.arg data} and a {.arg treatment}.")
  }
  training <- causal_training(
    formula,
    data,
    column_or_value(rlang::enquo(treatment), data),
    column_or_value(rlang::enquo(propensity), data),
    arguments = row_arguments(environment()),
    na.action
  )
  settings$family <- causal_family(settings$family, training)
  training$causal$moderators <- choose_moderators(moderators, training)
  if (is.null(training$causal$score)) {
    training <- add_fitted_score(training, settings)
  }
  fit <- fit_bart(training, settings, call = tidy_call(match.call(), "bart_causal"))
  fit$propensity <- as_double(training$x[[training$causal$score]])
  fit$treated <- training$treated
  structure(fit, class = c("rustbart_causal", class(fit)))
}

causal_settings <- function(given) {
  settings <- check_settings(merge_settings(given, names(formals(bart_causal))))
  if (!is.null(settings$monotone)) {
    abort("{.arg monotone} cannot be used in {.fn bart_causal}.")
  }
  if (!settings$keeptrees) {
    abort("{.fn bart_causal} reads its effects from the trees, so {.arg keeptrees} must be TRUE.")
  }
  settings$k <- settings[["k"]] %||% NA
  settings$sparse <- settings$sparse %||% TRUE
  settings
}

# "auto" chooses among the families that give effects a scale.
causal_family <- function(family, training) {
  able <- Filter(function(own) !is.null(own$effect_unit), all_families())
  if (family == "auto") {
    if (!anyNA(training$y) && suppressMessages(claim_exposed_counts(training))) {
      abort(
        "{.arg {training$y_name}} is counts with a log offset, and {.fn bart_causal} has no rates.",
        i = "Use {.fn bart} with the treatment as a predictor, and then {.fn bart_contrast}.",
        i = "To add the offset on another model's scale, set {.arg family}."
      )
    }
    able <- Filter(function(own) !own$robust, able)
    claims <- function(own) is.atomic(training$y) && isTRUE(own$claims(training))
    return(names(able)[[Position(claims, able, nomatch = length(able))]])
  }
  if (!family %in% names(able)) {
    abort(
      "{.fn bart_causal} has no family {.val {family}}.",
      i = "It has {.or {.val {names(able)}}}."
    )
  }
  family
}

# Adds the fitted score to the predictors, as one that no term of the formula makes.
add_fitted_score <- function(training, settings) {
  rows <- weighted_rows(training)
  counts <- rows_stood_for(c(training[c("y", "weights")], settings["family"]))[rows]
  run <- list(ntree = 100, k = 2, nskip = 300, ndpost = 200, keeptrainfits = FALSE)
  model <- suppressMessages(fit_bart(
    new_training(take_rows(training$x, rows), training$treated[rows], counts),
    check_settings(merge_settings(c(run, settings[c("factors", "nthread", "verbose")])))
  ))
  # The outcome's fit says what new rows lack.
  model["coverage"] <- list(NULL)
  name <- unused_name("propensity", c(names(training$x), names(training$variables)))
  training$causal[c("score", "score_model")] <- list(name, model)
  training$x[[name]] <- predict_score(model, training$x)
  training$recipe$predictors <- training$x
  training$recipe$origin <- c(training$recipe$origin, NA)
  training
}

predict_score <- function(model, x) {
  request <- c(read_type(model, "response"), output = "means")
  nthread <- min(model$settings$nthread, check_threads(NULL))
  c(summarise_rows(model, prepare_rows(model, x, new_levels = "missing"), request, nthread))
}
