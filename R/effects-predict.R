#' Predict from a BART fit
#'
#' Gives posterior means, intervals or draws for new rows. Memory use does not grow with draws times
#' rows unless you ask for the draws, and no random numbers are used.
#'
#' Columns are matched by name. A fit that was not made from a formula matches them by position if
#' either side lacks a name. Levels are matched by label, and units are converted. A level that was
#' declared but in no training row gets a message.
#'
#' A row in which every predictor is missing gets `NA`, unless a training row was as empty.
#'
#' Trees are flat beyond the training data, and their intervals there are too narrow. A message
#' counts the rows that lie beyond a predictor's training range by more than half of that range.
#'
#' If a value is missing in a column that had no missing value in training, each posterior draw
#' borrows it from a different training row. The prediction is then an average over the column's
#' training values, and its interval is wider to match. In a factor that is split by subsets, such a
#' value behaves as a level with no rows: each split sends it either way at random. A message
#' names such columns.
#'
#' @param object A fit from [bart()], [bayes_ridge()] or [bayes_lasso()].
#' @param newdata Matrix or data frame of rows to predict. The default is the training rows.
#' @param type String, what to give at each row.
#'   * `"response"`: the mean of y, which for classes is a probability. For survival times it is
#'     the restricted mean: the expected time lived up to each of `times`.
#'   * `"link"`: f(x).
#'   * `"class"`: the most probable class.
#'   * `"survival"`: the probability of outliving each of `times`.
#'   * `"quantile"`: the quantiles of a new observation at `probs`. Their draws and intervals are of
#'     each draw's own quantiles.
#'   * `"sd"`: the standard deviation of the noise, or of a count. For `"aft"` it is that of log
#'     time. Classes and `"ph"` have none.
#' @param interval String. `"credible"` is for the value that `type` names. `"prediction"` is for a
#'   new observation, so for counts its ends are whole numbers, and classes have none.
#' @param level Number, the probability inside the interval.
#' @param draws Logical: return every posterior draw, in place of a mean or an interval?
#' @param se.fit Logical: also return the posterior standard deviation?
#' @param offset Numeric vector, the offset of each row. A fit with an offset needs it, unless the
#'   formula's `offset()` can be read from `newdata`, which it then replaces. If the fit had both
#'   `offset()` and the argument, the two are added for new rows too.
#' @param weights Numeric vector, the precision of each row for a prediction interval, `"quantile"`
#'   or `"sd"`, and for the means and curves of a weighted `"aft"` fit. The training rows have their
#'   own. New rows get the formula fit's `weights` expression, if it can be computed from each row
#'   of `newdata`, or the training weight if all were equal. Otherwise a weighted fit needs it. In a
#'   mean, a curve or their intervals, zero stands for the training rows' average noise.
#' @param new.levels String: is a level that was not in the training data an `"error"`, or
#'   `"missing"`?
#' @param na.action Function such as [stats::na.omit()], for rows of `newdata` that lack a variable
#'   of the model. By default every row is predicted.
#' @param times Numeric vector of times, for a survival model. The default is the last event for
#'   `"response"`, and the quartiles of the events for `"survival"`.
#' @param probs Numeric vector of probabilities, for `type = "quantile"`. The default is 2.5%, 50%
#'   and 97.5%.
#' @param re.form Formula such as `~ (1 | g)`, the effects of [group terms][group-terms] to include.
#'   `NULL` is all of them, and `NA` none.
#' @inheritParams bart
#' @param ... Must be empty. `predict.bart()` passes its arguments on, and hands a fit from another
#'   package to that package.
#' @return A vector with one value for each row (a factor for `"class"`). With `interval`, a matrix
#'   with columns `fit`, `lwr` and `upr`. With `se.fit`, a list of that `fit`, `se.fit`, `df` and
#'   `residual.scale`. With `draws`, a matrix of draws by rows. All but the draws keep the row
#'   names of the data.
#'
#'   Where a row has several values, such as classes, times or quantiles, the result is rows by
#'   values. `draws` then gives draws by rows by values, and `interval` rows by values by `fit`,
#'   `lwr` and `upr`.
#' @examples
#' set.seed(1)
#' fit <- bart(mpg ~ wt + hp, mtcars[-(1:3), ])
#' predict(fit, mtcars[1:3, ])
#' predict(fit, mtcars[1:3, ], interval = "prediction", level = 0.9)
#' @name predict.bart
#' @export
predict.rustbart <- function(
  object,
  newdata = NULL,
  type = c("response", "link", "class", "survival", "quantile", "sd"),
  interval = c("none", "credible", "prediction"),
  level = 0.95,
  draws = FALSE,
  se.fit = FALSE,
  offset = NULL,
  weights = NULL,
  new.levels = c("error", "missing"),
  nthread = NULL,
  verbose = TRUE,
  na.action = NULL,
  times = NULL,
  probs = NULL,
  re.form = NULL,
  ...
) {
  check_dots_empty(...)
  object <- choose_effects(open_fit(object), re.form)
  keep <- row_keeper(object, newdata, na.action)
  newdata <- keep(newdata)
  offset <- keep(offset)
  weights <- keep(weights)
  request <- check_request(
    object,
    read_type(object, type, times, probs),
    interval,
    level,
    draws,
    se.fit
  )
  rows <- chosen_rows(object, newdata, offset, check_choice(new.levels, c("error", "missing")))
  if (!is.null(newdata)) {
    inform_far_rows(rows$x, object)
  }
  is_of_noise <- request$interval == "prediction" || request$type %in% c("quantile", "sd")
  if (is_of_noise || needs_weighted_means(object, request)) {
    rows$weights <- noise_weights(object, weights, newdata, rows)
  } else if (!is.null(weights)) {
    abort(
      "{.arg weights} is used only with {.code interval = \"prediction\"}, quantiles and sd.",
      i = if (has_weighted_means(object)) "In this model, means and curves use it too."
    )
  }
  ask <- function(request) summarise_rows(object, rows, request, nthread, check_flag(verbose))
  if (request$output == "draws") {
    return(shape_values(ask(request), request))
  }
  parts <- if (request$type == "quantile") ask_quantiles(ask, request) else ask_parts(ask, request)
  by_row <- function(values) {
    if (is.null(newdata)) {
      by_training_row(values, object)
    } else {
      with_row_names(values, row_labels(newdata))
    }
  }
  shape_prediction(lapply(parts, by_row), request, object)
}

# The rows of `newdata`, or else the training rows.
chosen_rows <- function(object, newdata, offset, new_levels = "error") {
  if (!is.null(newdata)) {
    return(prepare_rows(object, newdata, offset, new_levels))
  }
  replace(training_rows(object), "offset", list(training_offset(object, offset)))
}

#' @rdname predict.bart
#' @usage NULL
#' @rawNamespace export(predict.bart)
predict.bart <- function(object, ...) {
  if (inherits(object, "rustbart")) {
    predict.rustbart(object, ...)
  } else {
    other_method("predict", object)(object, ...)
  }
}

# The method that another package registered for its own class "bart". It is read from the
# generic's table, since any search by name could find this package's export instead.
other_method <- function(generic, object) {
  registered <- environment(get(generic, asNamespace("stats")))[[".__S3MethodsTable__."]]
  method <- if (inherits(object, "bart")) registered[[paste0(generic, ".bart")]]
  method %||%
    abort(
      "This is {describe(object)}, not a rustbart fit.",
      i = "If another package made it, load that package."
    )
}

# Adds the `output` to what is `asked`, the result of `read_type()`.
check_request <- function(object, asked, interval, level, draws, se.fit) {
  # "confidence" is what predict.lm() has taught everyone to type.
  interval <- check_choice(
    if (identical(interval, "confidence")) "credible" else interval,
    c("none", "credible", "prediction"),
    "interval"
  )
  level <- check_probability(level)
  wanted <- c(
    `type = "class"` = asked$type == "class",
    `draws = TRUE` = check_flag(draws),
    interval = interval != "none",
    `se.fit = TRUE` = check_flag(se.fit)
  )
  if ((asked$type == "class" || draws) && sum(wanted) > 1) {
    abort("{.code {names(which(wanted))}} cannot be combined.")
  }
  if (interval == "none" && level != 0.95) {
    abort("{.arg level} is used only with {.arg interval}.")
  }
  if (interval == "prediction") {
    check_predictive(object, asked)
  }
  output <- if (draws) {
    "draws"
  } else if (interval == "prediction") {
    "predictive"
  } else if (interval != "none" || se.fit) {
    "describe"
  } else {
    "means"
  }
  probabilities <- if (interval != "none") interval_ends(level)
  c(
    asked,
    list(interval = interval, se.fit = se.fit, output = output, probabilities = probabilities)
  )
}

check_predictive <- function(object, asked) {
  if (!"quantile" %in% family_of(object)$types) {
    abort(
      "A class has no prediction interval.",
      i = "Use {.code interval = \"credible\"} for its probability."
    )
  }
  if (asked$type != "response" && !(asked$type == "link" && family_of(object)$identity)) {
    abort("A prediction interval is for {.code type = \"response\"}, not {.val {asked$type}}.")
  }
}

interval_ends <- function(level) {
  c(1 - level, 1 + level) / 2
}

# The `fit` and, as far as they are requested, its `sd`, `lwr` and `upr`. Each is a vector, or rows
# by values.
ask_parts <- function(ask, request) {
  values <- ask(request)
  if (request$output == "means") {
    return(list(fit = shape_values(values, request)))
  }
  count <- nrow(values) / values_per_row(request)
  as_means <- replace(request, "output", "means")
  parts <- lapply(seq_len(count), function(part) {
    shape_values(values[seq.int(part, nrow(values), by = count), , drop = FALSE], as_means)
  })
  stats::setNames(parts, c("fit", "sd", "lwr", "upr")[seq_len(count)])
}

# The quantiles of the mixture over the draws, which are not the means of each draw's own.
ask_quantiles <- function(ask, request) {
  parts <- if (request$output != "means") ask_parts(ask, request) else list()
  mixed <- list(quantity = "link", output = "predictive", probabilities = request$probs)
  values <- ask(c(mixed, request["times"]))[2 + seq_along(request$probs), , drop = FALSE]
  parts$fit <- shape_values(values, replace(request, "output", "means"))
  parts
}

shape_prediction <- function(parts, request, object) {
  fit <- parts$fit
  if (request$type == "class") {
    classes <- factor(object$classes[family_of(object)$classify(fit)], object$classes)
    return(with_row_names(classes, rownames(as.matrix(fit))))
  }
  if (request$interval != "none") {
    ends <- c("fit", "lwr", "upr")
    fit <- if (is.matrix(fit)) {
      array(unlist(parts[ends]), c(dim(fit), 3), c(dimnames(fit), list(ends)))
    } else {
      do.call(cbind, parts[ends])
    }
  }
  if (!request$se.fit) {
    return(fit)
  }
  list(fit = fit, se.fit = parts$sd, df = Inf, residual.scale = sigma.rustbart(object))
}
