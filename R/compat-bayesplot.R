# Posterior predictive checks and plots of the chains, through bayesplot.

#' @rdname rustbart-ecosystem
#' @exportS3Method bayesplot::pp_check
pp_check.rustbart <- function(object, type = NULL, ndraws = NULL, ...) {
  object <- open_fit(object)
  type <- check_choice(
    type %||% usual_check(object),
    sub("^ppc_", "", bayesplot::available_ppc()),
    "type"
  )
  ndraws <- ndraws %||% min(legible_draws(type), length(object$chain))
  rows <- counted_rows(object, 64 * check_count(ndraws))
  # Binned errors are taken from the mean response, where the other plots take new responses.
  if (type == "error_binned") {
    y <- observed_means(object, "A binned error")
    yrep <- posterior_epred.rustbart(object, ndraws = ndraws)[, rows, drop = FALSE]
  } else {
    y <- object$y
    yrep <- replicate_responses(object, rows, ndraws)
  }
  # Of two columns, the first holds the successes or the times.
  y <- cbind(y)[rows, 1]
  args <- c(list(...), censoring_args(object, type, rows))
  for (name in intersect(c("group", "x"), names(args))) {
    args[[name]] <- checked_column(object, args[[name]], name)[rows]
  }
  if (startsWith(type, "loo_") && !any(c("psis_object", "lw") %in% names(args))) {
    if (ndraws < length(object$chain)) {
      abort("{.code type = \"{type}\"} weights all the draws, so it takes no {.arg ndraws}.")
    }
    args$psis_object <- loo.rustbart(object, save_psis = TRUE)$psis_object
  }
  # Some plots label an axis with the expression that they were given.
  values <- c(list(y = y, yrep = yrep), args)
  plot <- getExportedValue("bayesplot", paste0("ppc_", type))
  named <- nzchar(names(values))
  do.call(
    plot,
    replace(values, named, lapply(names(values)[named], as.name)),
    envir = list2env(values[named], parent = parent.frame())
  )
}

# New responses at the training `rows`. Each copy of a row gets its own.
replicate_responses <- function(object, rows, ndraws) {
  own <- list(weights = draw_weights(object, NULL, NULL, training_rows(object)))
  draws <- spaced_draws(object, ndraws)
  ask_draws(object, list(quantity = "random"), draws, own = own, numbers = rows)
}

usual_check <- function(object) {
  if (is_survival_fit(object)) {
    "km_overlay"
  } else if (is.null(object$classes) || has_shares(object)) {
    "dens_overlay"
  } else {
    "bars"
  }
}

# Replicates are not censored, so they can be compared only with Kaplan-Meier curves.
censoring_args <- function(object, type, rows) {
  if (!is_survival_fit(object)) {
    return(NULL)
  }
  y <- object$y[rows, , drop = FALSE]
  events <- is_event(y)
  if (any(!events & is.finite(y[, "upper"]))) {
    abort("bayesplot has no check for left- or interval-censored times.", i = "Use {.fn plot}.")
  }
  if (startsWith(type, "km_overlay")) {
    list(status_y = as.integer(events))
  } else if (!all(events)) {
    abort(
      "With censored times, {.arg type} must be {.val km_overlay} or {.val km_overlay_grouped}."
    )
  }
}

# A value for each row of the fit, from the name of one of its variables, or from a vector as long
# as the data, the fit or its rows of positive weight.
checked_column <- function(object, column, name) {
  if (rlang::is_string(column)) {
    frame <- training_frame(object)
    if (!column %in% names(frame)) {
      abort(
        "{.arg {name}} names {.var {column}}, which is not a variable of the model.",
        i = "Give the column itself."
      )
    }
    return(frame[[column]])
  }
  positions <- data_positions(object)
  if (length(column) == length(positions)) {
    column
  } else if (length(column) == length(positions) + length(object$na.action)) {
    column[positions]
  } else if (length(column) == stats::nobs(object)) {
    column[match(seq_along(positions), observed_rows(object))]
  } else {
    abort("{.arg {name}} has {length(column)} value{?s}, but the fit has {length(positions)} rows.")
  }
}

# How many replicates a type of plot can show. Those that summarise them take any number.
legible_draws <- function(type) {
  overlaid <- c("dens_overlay", "ecdf_overlay", "km_overlay")
  apart <- c("boxplot", "dens", "dots", "freqpoly", "hist", "scatter")
  errors <- c("error_binned", "error_hist", "error_scatter")
  type <- sub("_grouped$", "", type)
  if (type %in% overlaid) {
    50
  } else if (type %in% c(apart, errors)) {
    8
  } else {
    Inf
  }
}

#' @exportS3Method bayesplot::neff_ratio
neff_ratio.rustbart <- function(object, ...) {
  ess_bulk.rustbart(object, ...) / length(object$chain)
}

# bayesplot's generic has another name for the fit than posterior's.
#' @rawNamespace S3method(bayesplot::rhat, rustbart, rhat_for_bayesplot)
#' S3method(bayesplot::rhat, rustbart_linear, rhat_for_bayesplot)
rhat_for_bayesplot <- function(object, ...) {
  rhat.rustbart(object, ...)
}

# bayesplot's mcmc_ functions take as.matrix() of any data frame for its draws, and have no generic
# by which a table could say otherwise. Every other caller gets the table's columns.
#' @export
as.matrix.rustbart_scenarios <- function(x, ...) {
  if (environmentName(topenv(parent.frame())) == "bayesplot") as.array.rustbart(x) else NextMethod()
}
