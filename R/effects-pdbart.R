#' Partial dependence
#'
#' The posterior of the average of f(x) over the training rows, with one variable (`pdbart()`) or
#' two (`pd2bart()`) held at each of some values. Arguments and results are those of BayesTree; a
#' fit or a formula can also stand in place of `x.train` and `y.train`.
#'
#' By default the result is on the link scale, with any offset, and is computed exactly from the
#' trees without expanding the data. [bart_scenarios()] says how formula terms and weights are
#' treated.
#'
#' @param x.train A fit from [bart()]; or predictors or a formula, as for [bart()].
#' @param y.train Vector, the response; or the data frame that goes with a formula.
#' @param xind Vector of variables, by name or position; a factor is one variable, and negative
#'   positions leave variables out. The default is all for `pdbart()` and the first two for
#'   `pd2bart()`. In `plot()`, it chooses among those computed.
#' @param levs List with a vector of values for each of `xind`. `NULL`, for the list or an element,
#'   takes the quantiles at `levquants`, or the distinct values of a factor or of a variable with
#'   few.
#' @param levquants Numeric vector of probabilities.
#' @param pl Logical: draw the plot?
#' @param plquants Numeric vector of the two probabilities at the ends of the intervals.
#' @param type,times String and numeric vector, what to average, as in [predict.bart()].
#' @param re.form Formula or `NA`, the group effects to include, as in [predict.bart()].
#' @param ... Arguments of [bart()]; with a fit, only `nthread`. For `plot()`, graphical arguments
#'   such as `main` and `ylim`.
#' @return A list that inherits from class `pdbart` or `pd2bart`.
#'
#' * `fd`: for `pdbart()`, a list with a draws by values matrix for each variable. For `pd2bart()`,
#'   one matrix of draws by pairs of values, in which the first variable changes fastest. Where a
#'   row has several values, such as classes, `pdbart()` gives them a third dimension, and
#'   `pd2bart()` is an error.
#' * `levs`, `xlbs`: the values and the names of the variables.
#' * `bartcall`, `y`, `yhat.train`: as in the fit.
#' * `first.sigma`, `sigma`, `yhat.train.mean`, `sigest`: as in the fit, for regression.
#' * `fit`: the fit, without its `yhat.train`. [plot.bart()] plots it when given the whole list.
#' @references
#' Friedman, J. H. (2001). Greedy function approximation: a gradient boosting machine. *The Annals
#' of Statistics*, 29(5), 1189-1232.
#' @examples
#' set.seed(1)
#' fit <- bart(Sepal.Length ~ ., iris)
#' previous <- par(mfrow = c(1, 3))
#' pdbart(fit, xind = c("Petal.Length", "Species"))
#' pd2bart(fit, xind = c("Petal.Length", "Sepal.Width"))
#' par(previous)
#' @export
pdbart <- function(
  x.train,
  y.train,
  xind = NULL,
  levs = NULL,
  levquants = c(0.05, (1:9) / 10, 0.95),
  pl = TRUE,
  plquants = c(0.05, 0.95),
  ...,
  type = "link",
  times = NULL,
  re.form = NULL
) {
  check_exact_names()
  check_dependence(levs, levquants, pl, plquants)
  fit <- dependence_fit(match.call(), x.train, y.train, ...)
  asked <- read_type(fit, type, times, types = averaged_types)
  values <- choose_values(fit, xind, levs, levquants, length(levquants) - 1)
  foci <- lapply(seq_along(values), function(j) cross_values(values[j], length(fit$chain)))
  chosen <- choose_effects(fit, re.form)
  fd <- held_averages(chosen, background_rows(chosen), foci, asked, dependence_threads(...))
  if (!is.null(asked$labels)) {
    fd <- lapply(fd, function(draws) {
      shape <- c(nrow(draws), ncol(draws) / length(asked$labels), length(asked$labels))
      array(draws, shape, list(NULL, NULL, asked$labels))
    })
  }
  finish_dependence("pdbart", fd, values, fit, pl, plquants)
}

#' @rdname pdbart
#' @export
pd2bart <- function(
  x.train,
  y.train,
  xind = 1:2,
  levs = NULL,
  levquants = c(0.05, (1:9) / 10, 0.95),
  pl = TRUE,
  plquants = c(0.05, 0.95),
  ...,
  type = "link",
  times = NULL,
  re.form = NULL
) {
  check_exact_names()
  check_dependence(levs, levquants, pl, plquants)
  if (!leaves_out(xind)) {
    check_pair(xind)
  }
  fit <- dependence_fit(match.call(), x.train, y.train, ...)
  asked <- read_type(fit, type, times, types = averaged_types)
  values <- choose_values(fit, xind, levs, levquants, length(levquants))
  check_pair(values)
  if (length(asked$labels) > 1) {
    abort(
      "{.fn pd2bart} shows one value a row, and this has {.val {asked$labels}}.",
      i = "Use {.fn bart_scenarios}."
    )
  }
  if (anyDuplicated(names(values))) {
    abort("{.arg xind} must give two different variables, not {.var {names(values)[[1]]}} twice.")
  }
  foci <- list(cross_values(values, length(fit$chain)))
  chosen <- choose_effects(fit, re.form)
  fd <- held_averages(chosen, background_rows(chosen), foci, asked, dependence_threads(...))
  finish_dependence("pd2bart", fd[[1]], values, fit, pl, plquants)
}

# What can be checked before the fit.
check_dependence <- function(levs, levquants, pl, plquants) {
  if (!is.null(levs) && !is.list(levs)) {
    abort("{.arg levs} must be a list with a vector for each variable, not {describe(levs)}.")
  }
  if (!is.numeric(levquants) || length(levquants) == 0) {
    abort("{.arg levquants} must be probabilities, not {describe(levquants)}.")
  }
  lapply(levquants, check_number, 0, 1, name = "levquants")
  check_flag(pl)
  check_plquants(plquants)
}

# The fit that was given, or a new one whose call is the user's `request` turned to bart().
dependence_fit <- function(request, x.train, y.train, ...) {
  if (is.list(x.train) && is.object(x.train) && !is.data.frame(x.train)) {
    x.train <- check_fit(x.train, "x.train")
    if (!missing(y.train)) {
      abort(
        "A fit needs no {.arg y.train}.",
        i = "To choose variables, name the argument {.arg xind}."
      )
    }
    extra <- setdiff(...names() %||% character(...length()), "nthread")
    if (length(extra) > 0) {
      name <- extra[[1]]
      if (name %in% setting_names) {
        abort(
          "{.arg {name}} cannot change a fit that has been made.",
          i = "Use {.fn update} first."
        )
      }
      abort_unknown_argument(name, c(names(formals(pdbart)), "nthread"))
    }
    return(x.train)
  }
  fit <- if (missing(y.train)) bart(x.train, ...) else bart(x.train, y.train, ...)
  own <- c("xind", "levs", "levquants", "pl", "plquants", "type", "times", "re.form")
  request <- request[!names(request) %in% own]
  if (!is.null(fit$recipe)) {
    positions <- match(c("x.train", "y.train"), names(request), 0)
    names(request)[positions] <- c("formula", "data")[positions > 0]
  }
  fit$call <- tidy_call(request, "bart")
  fit
}

# Reads one argument without evaluating the others, which may name columns of the data.
dependence_threads <- function(..., nthread = NULL) nthread

check_pair <- function(variables) {
  if (length(variables) != 2) {
    abort("{.arg xind} must give two variables, not {length(variables)}.")
  }
}

leaves_out <- function(xind) is.numeric(xind) && length(xind) > 0 && isTRUE(all(xind < 0))

# The `names` that `xind` picks, as positions in them.
pick_variables <- function(xind, names) {
  if (leaves_out(xind)) {
    xind <- seq_along(names)[-check_positions(-xind, length(names), "-xind")]
  }
  if (!is.character(xind)) {
    return(check_positions(xind, length(names), "xind"))
  }
  unknown <- setdiff(xind, names)
  if (length(unknown) > 0) {
    abort("{.arg xind} names {.var {unknown[[1]]}}, which is not among {.var {names}}.")
  }
  check_positions(match(xind, names), length(names), "xind")
}

# A named list of the values of each variable. One with at most `few` distinct values takes them
# all.
choose_values <- function(fit, xind, levs, levquants, few) {
  sources <- predictor_sources(fit)
  names <- unique(unlist(sources))
  names <- if (is.character(xind) && length(xind) > 0) {
    check_variables(xind, fit, "xind")
  } else {
    names[pick_variables(xind %||% seq_along(names), names)]
  }
  if (!is.null(levs) && length(levs) != length(names)) {
    abort(
      "{.arg levs} has {length(levs)} element{?s}, but {.arg xind} has {length(names)}."
    )
  }
  if (any(names(levs) %in% unlist(sources))) {
    levs <- levs[order_by_name(levs, names)]
  }
  categories <- unlist(sources[is_factor_type(fit$encoding$types)])
  values <- lapply(seq_along(names), function(j) {
    name <- names[[j]]
    given <- levs[[j]] %||%
      default_values(variable_values(fit, name), levquants, few, name %in% categories)
    cast_values(given, name, fit)
  })
  names(values) <- names
  inform_held(values[lengths(levs) > 0], fit)
  values
}

# With `observed`, quantiles are values that occur, as `factor(x)` in a formula needs.
default_values <- function(training, levquants, few, observed) {
  numbers <- !is.factor(training) && !is.character(training) && !is.logical(training)
  usable <- if (numbers) is.finite(as_double(training)) else !is.na(training)
  training <- if (all(usable)) training else training[usable]
  # The first rows show that most numbers have more than a few values.
  distinct <- unique(utils::head(training, 10 * few))
  if (!numbers || length(distinct) <= few) {
    distinct <- unique(training)
  }
  if (length(distinct) == 0) {
    NA
  } else if (!numbers || length(distinct) <= few) {
    sort(distinct)
  } else if (observed || !is.numeric(training)) {
    unique(sort(training)[pmax(ceiling(levquants * length(training)), 1)])
  } else {
    unique(stats::quantile(as_double(training), levquants, names = FALSE))
  }
}

finish_dependence <- function(class, fd, values, fit, pl, plquants) {
  passed_on <- c(
    "yhat.train",
    if (!is.null(fit[["sigma"]])) c("first.sigma", "sigma", "yhat.train.mean", "sigest"),
    "y"
  )
  result <- c(
    list(fd = fd, levs = unname(values), xlbs = names(values), bartcall = fit$call),
    unclass(fit)[passed_on],
    list(fit = replace(fit, "yhat.train", list(NULL)))
  )
  class(result) <- c(paste0("rustbart_", class), "rustbart_dependence", class)
  if (!pl) {
    return(result)
  }
  plot(result, plquants = plquants)
  invisible(result)
}

#' @export
print.rustbart_dependence <- function(x, ...) {
  writeLines(c(
    paste("Partial dependence, from", count_of(length(x$fit$chain), "draw"), "of f(x)"),
    paste0("  ", x$xlbs, " at ", count_of(lengths(x$levs), "value"))
  ))
  invisible(x)
}
