# The option `variance`: a second forest, for the log of the noise's scale.

variance_trees <- 40L

# As a share of `sigest`, what keeps tied responses from a variance of zero.
variance_floor_share <- 0.01

has_variance <- function(model) !isFALSE(model$settings[["variance"]] %||% FALSE)

check_variance <- function(variance) {
  if (is.character(variance) && length(variance) > 0 && !anyNA(variance)) {
    return(unique(variance))
  }
  if (!(is.logical(variance) || is.numeric(variance)) || !identical(variance %in% 0:1, TRUE)) {
    abort("{.arg variance} must be TRUE, FALSE or names of predictors, not {describe(variance)}.")
  }
  as.logical(variance)
}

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

# The encoded columns of the predictors that are named, or that read only variables that are.
variance_columns <- function(model) {
  named <- model$settings$variance
  if (isTRUE(named)) {
    return(NULL)
  }
  sources <- predictor_sources(model)
  used <- model$encoding$names %in% named | vapply(sources, function(s) all(s %in% named), NA)
  unknown <- setdiff(named, c(model$encoding$names, unlist(sources[used])))
  if (length(unknown) > 0) {
    abort(
      "{.arg variance} names {.var {unknown}}, which {?is/are} not among the predictors.",
      i = "Those are {.var {model$encoding$names}}."
    )
  }
  which(used[model$encoding$variable])
}
