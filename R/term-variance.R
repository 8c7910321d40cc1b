# The option `variance`: a second forest, for the log of the noise's scale.

variance_trees <- 40L

# As a share of `sigest`, what keeps tied responses from a variance of zero.
variance_floor_share <- 0.01

has_variance <- function(model) !isFALSE(model$settings[["variance"]] %||% FALSE)

# The core's `floor`, which asks a family with noise for its second predictor.
variance_floor <- function(model) {
  if (has_variance(model)) variance_floor_share * chosen_sigest(model)
}

describe_variance <- function(model, data) {
  if (!has_variance(model)) {
    return(list())
  }
  settings <- replace(model$settings, c("ntree", "k"), list(variance_trees, NA))
  forest <- describe_forest(settings, model$encoding)
  # `varcount` and the importance of variables describe f(x) alone.
  own <- list(predictor = 2, label = "variance", columns = variance_columns(model), uncounted = 1)
  list(c(forest, own))
}

variance_columns <- function(model) {
  named <- model$settings$variance
  if (!isTRUE(named)) which(named_predictors(model, named, "variance")[model$encoding$variable])
}
