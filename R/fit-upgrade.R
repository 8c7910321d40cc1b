# Brings a fit that an earlier release saved to the current format.

upgrade_fit <- function(object) {
  if (object$format < 2) {
    object <- upgrade_inputs(object)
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
  if (inherits(object, "rustbart")) {
    unused <- family_settings[[setdiff(names(family_settings), object$family)]]
    object$settings[unused] <- merge_settings(list())[unused]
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
