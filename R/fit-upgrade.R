# Brings a fit that an earlier release saved to the current format.

upgrade_fit <- function(object) {
  if (object$format < 2) {
    object <- upgrade_draws(upgrade_inputs(object))
    object$format <- 2L
  }
  object
}

# Format 1 kept columns in their own classes, and no record of their units or coverage.
upgrade_inputs <- function(object) {
  if (is.data.frame(object$x.train)) {
    object$x.train <- upgrade_columns(object$x.train)
  }
  if (!is.null(object$recipe)) {
    object$recipe <- upgrade_recipe(object$recipe, object$call$weights)
  }
  x <- training_rows(object)$x
  if (is.data.frame(x)) {
    object$encoding$units <- vapply(x, column_unit, "", USE.NAMES = FALSE)
    object$encoding$types[vapply(x, inherits, NA, "difftime")] <- "difftime"
  }
  object$coverage <- describe_coverage(object)
  object
}

# The model learned from the storage of a Period, which is its seconds alone. As plain numbers, the
# column refuses new Periods.
upgrade_columns <- function(x) {
  convert <- function(column) if (inherits(column, "Period")) column@.Data else plain_column(column)
  new_frame(lapply(x, convert), nrow(x))
}

# Its terms hold their training constants as literals, so they replay as they are. It listed those
# that could not be replayed, and left `weights` to the call.
upgrade_recipe <- function(recipe, weights) {
  reads <- Map(
    function(term, label) if (is.name(term)) label else free_names(list(term))$variables,
    recipe$replay,
    ifelse(
      seq_along(recipe$replay) <= length(recipe$terms),
      names(recipe$replay),
      vapply(recipe$replay, term_label, "")
    )
  )
  recipe$reads <- unname(lapply(reads, intersect, recipe$needs))
  # Functions saw a Duration as its number of seconds.
  timed <- names(Filter(function(anchor) inherits(anchor, "Duration"), recipe$anchors))
  seconds <- sapply(timed, function(name) call("as.numeric", as.name(name)), simplify = FALSE)
  for (j in which(is_computed(recipe) & length(timed) > 0)) {
    recipe$replay[[j]] <- do.call(substitute, list(recipe$replay[[j]], seconds))
    made <- recipe$origin == j & vapply(recipe$predictors, isS4, NA)
    recipe$predictors[made] <- lapply(recipe$predictors[made], as.numeric)
  }
  refusal <- "it depends on other rows. Make it a column of the data, and fit again."
  recipe$replay[recipe$unstable] <- list(call("stop", refusal))
  recipe[c("anchors", "predictors")] <- lapply(recipe[c("anchors", "predictors")], upgrade_columns)
  recipe[c("needs", "unstable")] <- NULL
  if (is.name(weights)) {
    term <- list(argument = weights)
    recipe$weights <- list(terms = term, replay = term, reads = list(as.character(weights)))
  }
  recipe
}

# Format 1 had one forest, and either sigma or no parameter.
upgrade_draws <- function(object) {
  sigma <- object[["sigma"]]
  object$family.draws <- matrix(as.double(sigma), length(object$chain))
  object$parameters <- cbind(
    object$family.draws[, 0],
    sigma,
    k = object[["k"]],
    lambda = object[["lambda"]]
  )
  if (!inherits(object, "rustbart")) {
    return(object)
  }
  defaults <- merge_settings(list())
  reset <- setdiff(optional_settings, family_of(object)$settings)
  reset <- union(reset, setdiff(setting_names, names(object$settings)))
  object$settings[c(reset, "nskip.grows")] <- c(defaults[reset], FALSE)
  y <- (object$y - (object$offset %||% 0))[weighted_rows(object)]
  object[c("learned", "link.count", "means", "term.state")] <- list(
    list(range = range(y), sigest = object[["sigest"]]),
    1L,
    object[["probabilities"]],
    list()
  )
  object$probabilities <- NULL
  if (!is.null(object[["trees"]])) {
    object$trees <- upgrade_trees(object$trees)
  }
  object$chains <- lapply(object$chains, upgrade_chain, colnames(object$parameters))
  object
}

upgrade_trees <- function(trees) {
  layout <- run_core(rust_upgrade, trees)
  segments <- lapply(trees$segments, function(segment) {
    draws <- length(segment$trees) %/% (2L * trees$ntree)
    list(c(list(draws = draws), segment, list(numbers = integer())))
  })
  seal_trees(layout, segments)$trees
}

upgrade_chain <- function(chain, names) {
  sigma <- if ("sigma" %in% names) chain$trace
  state <- chain$state
  saved <- c(state$k, if (length(state$shares) > 0) c(state$concentration, state$shares))
  added <- list(
    traced = if (is.null(sigma)) "mean_f" else "sigma",
    names = as.character(names),
    parameters = as.double(rbind(sigma, if ("k" %in% names) chain$k)),
    family = as.double(sigma),
    moves = c("grow", "prune", "change", "shift"),
    state = list(family = as.double(utils::tail(sigma, 1)), terms = list(list(saved = saved)))
  )
  c(chain[setdiff(names(chain), c("k", "state"))], added)
}
