# Marginal means through emmeans. For trees, each point of its grid is a parameter of its own.

#' @exportS3Method emmeans::recover_data
recover_data.rustbart <- function(object, data = NULL, ...) {
  object <- open_fit(object)
  formula <- grid_formula(object)
  terms <- stats::delete.response(stats::terms(formula))
  sizes <- NULL
  if (is.null(data)) {
    data <- get_data.rustbart(object)
    # emmeans keeps only the complete rows, and wants a weight for each of those.
    complete <- stats::complete.cases(data[intersect(all.vars(terms), names(data))])
    sizes <- row_sizes(object)[weighted_rows(object)][complete]
  }
  # emmeans takes any call on the left for a transformation, and undoes it after the link.
  if (!family_of(object)$identity || is_scaled(formula)) {
    formula[[2]] <- as.name(response_name(object))
  }
  fit_call <- call("bart", formula = formula)
  emmeans::recover_data(fit_call, terms, NULL, data = data, pwts = sizes, ...)
}

# A formula with all that the fit reads, including an offset that was given as an argument.
grid_formula <- function(object) {
  formula <- if (is.null(object$recipe)) {
    names <- lapply(training_names(object), as.name)
    predictors <- Reduce(function(sum, name) call("+", sum, name), names)
    stats::as.formula(call("~", as.name(response_name(object)), predictors), asNamespace("stats"))
  } else {
    recipe_formula(replace(object$recipe, "groups", NULL))
  }
  treatment <- object[["term.state"]]$causal$treatment
  if (!is.null(treatment)) {
    formula[[3]] <- call("+", formula[[3]], as.name(treatment))
  }
  if (has_offset_argument(object)) {
    formula[[3]] <- call("+", formula[[3]], quote(offset(.offset)))
  }
  environment(formula) <- list2env(list(offset = stats::offset), parent = environment(formula))
  formula
}

#' @exportS3Method emmeans::emm_basis
emm_basis.rustbart <- function(object, trms, xlev, grid, mode = NULL, ...) {
  # As for lme4's fits, the means are those of a typical group.
  object <- choose_effects(open_fit(object), NA)
  refuse_counterfactuals()
  several <- wants_classes(object, mode)
  grid <- with_training_classes(grid, object)
  if (inherits(object, "rustbart_linear")) {
    x <- model.matrix.rustbart(object, model_columns(object, grid))
    draws <- coefficient_draws(object)
  } else {
    refuse_trends()
    check_memory(24 * nrow(grid)^2, "The grid", "Hold variables at fewer values with {.arg at}.")
    draws <- grid_draws(object, grid, if (several) "response" else "link")
    x <- diag(ncol(draws))
  }
  misc <- if (several) {
    list(ylevs = stats::setNames(list(object$classes), response_name(object)))
  } else if (!is.null(object$recipe[["scaling"]])) {
    list(
      tran = do.call(emmeans::make.tran, c("scale", y = 0, object$recipe$scaling)),
      inv.lbl = "response"
    )
  } else if (is.null(read_type(object, "response")$labels)) {
    # Not for an ordinal model, whose latent mean has no inverse link until a cut is chosen.
    emmeans::.std.link.labels(stats::family(object), list())
  }
  list(
    X = x,
    bhat = colMeans(draws),
    nbasis = matrix(NA),
    V = stats::cov(draws),
    dffun = function(k, dfargs) Inf,
    dfargs = list(),
    misc = as.list(misc),
    post.beta = draws
  )
}

# emmeans gives the mean of dates, times or durations as a bare number.
with_training_classes <- function(grid, object) {
  training <- training_frame(object)
  for (name in intersect(names(grid), names(training))) {
    column <- training[[name]]
    if (inherits(column, c("Date", "POSIXct", "difftime", "units")) && !is.object(grid[[name]])) {
      attributes(grid[[name]]) <- attributes(unname(column))
    }
  }
  grid
}

# Whether the grid holds each class's probability. As in emmeans' own methods, `mode = "prob"` asks
# for that, and is the default where no one latent mean stands for a row.
wants_classes <- function(object, mode) {
  has_values <- function(type) !is.null(read_type(object, type)$labels)
  modes <- c(if (!has_values("link")) "latent", if (has_values("response")) "prob")
  check_choice(mode %||% modes[[1]], modes, "mode") == "prob"
}

# emmeans works these out from the posterior mean, and leaves the draws as they were.
refuse_counterfactuals <- function() {
  frame <- running_frame(emmeans::ref_grid)
  if (!is.null(frame) && !eval(quote(missing(counterfactuals)), frame)) {
    abort(
      "emmeans does not carry posterior draws through {.arg counterfactuals}.",
      i = "Use {.fn bart_scenarios} or {.fn marginaleffects::avg_predictions}."
    )
  }
}

# emmeans adds the offset itself, or the one that its user gives instead.
grid_draws <- function(object, grid, type) {
  if (is.null(object$offset)) {
    return(unname(do.call(cbind, frame_draws(object, grid, type))))
  }
  # A fit with both kinds of offset reads the formula's even so.
  unname(do.call(cbind, frame_draws(object, grid, type, offset = -formula_offset(object, grid))))
}
