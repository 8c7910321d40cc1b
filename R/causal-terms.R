# The terms of a causal forest's effect, and that effect as a fit of its own.

# The prior standard deviation of the effect's forest at k = 1, in the family's `effect_unit()`. As
# k is learned, it is mostly between a quarter of this and its limit of ten times this.
effect_spread <- 0.3

multiplier_names <- c("(treatment less its score)", "(treatment less its mean)")

causal_kind <- function() {
  list(
    learn = function(model, training) training[["causal"]],
    predictors = function(model, x) {
      causal <- model$term.state[["causal"]]
      if (!is.null(causal[["score_model"]])) {
        stats::setNames(list(predict_score(causal$score_model, x)), causal$score)
      }
    },
    multipliers = causal_multipliers,
    owners = function(model) {
      if (has_multipliers(model)) {
        stats::setNames(rep(model$term.state$causal$treatment, 2), multiplier_names)
      }
    },
    describe = describe_effect
  )
}

has_multipliers <- function(model) !is.null(model$term.state[["causal"]])

# With the treatment centred on its score, the two forests cannot stand in for each other where one
# arm is rare.
causal_multipliers <- function(model, variables, x) {
  causal <- model$term.state[["causal"]]
  if (is.null(causal)) {
    return(NULL)
  }
  variables <- as_variables(variables, "newdata")
  column <- plain_column(variables[[match_names(names(variables), causal$treatment, "newdata")]])
  # A new row that is missing throughout gets no prediction, unless training rows were so too.
  given <- x[names(x) != causal$score | is.null(causal[["score_model"]])]
  empty <- if (model$coverage$empty) FALSE else empty_rows(given) %||% FALSE
  treated <- is_treated(column, causal, empty)
  score <- as_double(x[[causal$score]])
  if (is.null(causal[["score_model"]])) {
    check_score(score, causal$score, empty)
  }
  values <- c(treated - replace(score, is.na(score), 0), treated - causal$share)
  matrix(values, ncol = 2, dimnames = list(NULL, multiplier_names))
}

describe_effect <- function(model, data) {
  if (!has_multipliers(model)) {
    return(list())
  }
  settings <- replace(model$settings, c("ntree", "k"), list(effect_trees(model), NA))
  forest <- describe_forest(settings, model$encoding, soft = is_smooth(model))
  forest[c("columns", "label")] <- list(moderator_columns(model), "effect")
  constant <- list(name = "hard", ntree = 1, base = 0.5, power = 0, k = 2, columns = integer())
  reach <- effect_spread * family_of(model)$effect_unit(model, data)
  product <- function(inner, multiplier, reach) {
    position <- match(multiplier, colnames(data$z))
    list(name = "product", inner = inner, multiplier = position, reach = reach)
  }
  Map(product, list(forest, constant), multiplier_names, c(reach, 1))
}

effect_trees <- function(model) (model$settings$ntree + 1L) %/% 2L

moderator_columns <- function(model) {
  which(model$recipe$origin[model$encoding$variable] %in% model$term.state$causal$moderators)
}

#' The forest of a treatment's effect
#'
#' Gives the effect in a causal forest as a function of its moderators, for the functions that read
#' a fit: [bart_importance()], [bart_shap()], [bart_interactions()], [pdbart()], [pd2bart()],
#' [bart_scenarios()], [bart_contrast()] and [bart_trees()]. It is on the link scale, which for a
#' binary outcome is not that of probabilities.
#'
#' A moderator goes with a larger or smaller effect. That does not show that changing it would
#' change the effect.
#'
#' @param fit A fit from [bart_causal()].
#' @param ... Must be empty.
#' @return An object to give to those functions in place of a fit.
#' @examples
#' set.seed(1)
#' fit <- bart_causal(mpg ~ wt + hp + am, mtcars, treatment = "am")
#' effect <- bart_effect_forest(fit)
#' bart_importance(effect)
#' pdbart(effect, xind = "wt")
#' @export
bart_effect_forest <- function(fit, ...) {
  check_dots_empty(...)
  structure(list(fit = effect_as_fit(check_causal_fit(fit))), class = "rustbart_effect_forest")
}

#' @export
print.rustbart_effect_forest <- function(x, ...) {
  writeLines(c(
    paste("The", response_label(x$fit), "as a forest of", count_of(x$fit$settings$ntree, "tree")),
    strwrap(paste("Moderators:", toString(model_variables(x$fit), width = 200)), exdent = 2)
  ))
  invisible(x)
}

refuse_effect_forest <- function(model) {
  if (isTRUE(model$term.state[["effect.only"]])) {
    abort("This is only the forest of a causal fit's effect.", i = "Give the fit itself.")
  }
}

check_causal_fit <- function(fit) {
  if (!inherits(fit, "rustbart_causal")) {
    abort(
      "{.arg fit} must be a fit from {.fn bart_causal}, not {describe(fit)}.",
      i = if (inherits(fit, "rustbart")) "For a plain fit, use {.fn bart_contrast}."
    )
  }
  open_fit(fit)
}

# A regression on the moderators whose f(x) is the effect.
effect_as_fit <- function(fit) {
  columns <- moderator_columns(fit)
  inner <- run_core(rust_inner_terms, list(trees = stored_trees(fit), columns = columns))
  sealed <- seal_trees(inner$layout, inner$segments)
  recipe <- moderator_recipe(fit)
  training <- list(
    x = recipe$predictors,
    recipe = recipe,
    variables = fit$x.train[unique(unlist(recipe$reads))],
    weights = fit$weights,
    row.names = fit[["row.names"]]
  )
  response <- list(y = numeric(NROW(fit$y)), family = "gaussian")
  encoding <- learn_encoding(training$x, fit$settings$factors)
  effect <- new_fit(training_components(training, response, encoding), fit$call)
  draws <- length(fit$chain)
  own <- list(
    settings = replace(fit$settings, "ntree", effect_trees(fit)),
    term.state = list(effect.only = TRUE),
    trees = sealed$trees,
    varcount = `colnames<-`(sealed$varcount, encoding$columns),
    chain = fit$chain,
    chains = fit$chains,
    family.draws = matrix(1, draws),
    counts = rows_stood_for(fit),
    link.count = 1L
  )
  replace(effect, names(own), own)
}

moderator_recipe <- function(fit) {
  recipe <- fit$recipe
  causal <- fit$term.state$causal
  parts <- c("terms", "replay", "reads")
  kept <- c(
    lapply(recipe[parts], `[`, causal$moderators),
    recipe[c("parts", "anchors", "expected")]
  )
  origin <- match(recipe$origin, causal$moderators)
  family <- family_of(fit)
  scale <- if (!family$identity) c("on the", family$link_scale, "scale")
  label <- paste(c("effect of", causal$treatment, scale), collapse = " ")
  added <- list(
    objects = recipe$objects,
    response = suppressWarnings(as.name(label)),
    origin = origin[!is.na(origin)],
    predictors = recipe$predictors[!is.na(origin)],
    extra_offset = FALSE
  )
  c(kept, added)
}
