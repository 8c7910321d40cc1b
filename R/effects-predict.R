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
#' If a value is missing in a column that had no missing value in training, each posterior draw
#' borrows it from a different training row. The prediction is then an average over the column's
#' training values, and its interval is wider to match. In a factor that is split by subsets, such a
#' value behaves as a level with no rows: each split sends it either way at random. A message
#' names such columns.
#'
#' @param object A fit from [bart()].
#' @param newdata Matrix or data frame of rows to predict. The default is the training rows.
#' @param type String. `"response"` gives probabilities for probit, `"link"` gives f(x), and
#'   `"class"` the more probable class.
#' @param interval String. `"credible"` is for the mean response, and `"prediction"` for a new
#'   observation in regression.
#' @param level Number, the probability inside the interval.
#' @param draws Logical: return every posterior draw?
#' @param se.fit Logical: also return the posterior standard deviation?
#' @param offset Numeric vector, the offset of each row. A fit with an offset needs it, unless the
#'   formula's `offset()` can be read from `newdata`, which it then replaces. If the fit had both
#'   `offset()` and the argument, the two are added for new rows too.
#' @param weights Numeric vector, the precision of each row in a prediction interval. The training
#'   rows have their own. New rows get the formula fit's `weights` expression, if it can be computed
#'   from each row of `newdata`, or the training weight if all were equal. Otherwise it is needed.
#' @param new.levels String: is a level that was not in the training data an `"error"`, or
#'   `"missing"`?
#' @param na.action Function such as [stats::na.omit()], for rows of `newdata` that lack a variable
#'   of the model. By default every row is predicted.
#' @inheritParams bart
#' @param ... Must be empty. `predict.bart()` passes its arguments on, and hands a fit from another
#'   package to that package.
#' @return A vector with one value for each row (a factor for `"class"`). With `interval`, a matrix
#'   with columns `fit`, `lwr` and `upr`. With `se.fit`, a list of that `fit`, `se.fit`, `df` and
#'   `residual.scale`. With `draws`, a matrix of draws by rows. All but the draws keep the row
#'   names of the data.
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
  type = c("response", "link", "class"),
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
  ...
) {
  check_dots_empty(...)
  object <- open_fit(object)
  request <- check_request(object, type, interval, level, draws, se.fit)
  if (!is.null(weights) && request$interval != "prediction") {
    abort("{.arg weights} is used only with {.code interval = \"prediction\"}.")
  }
  keep <- row_keeper(object, newdata, na.action)
  newdata <- keep(newdata)
  offset <- keep(offset)
  weights <- keep(weights)
  new.levels <- check_choice(new.levels, c("error", "missing"))
  rows <- if (is.null(newdata)) {
    training_rows(object)
  } else {
    prepare_rows(object, newdata, offset, new.levels)
  }
  if (is.null(newdata) && !is.null(offset)) {
    rows$offset <- check_by_row(offset, nrow(rows$x), TRUE, unit = response_unit(object))
  }
  if (request$interval == "prediction") {
    rows$weights <- row_weights(object, weights, newdata, nrow(rows$x), rows$empty)
  }
  values <- summarise_rows(
    object,
    rows,
    request$output,
    request$probit,
    request$probabilities,
    nthread,
    check_flag(verbose)
  )
  if (request$output == "draws") {
    return(values)
  }
  shape_prediction(values, request, object, function(values) {
    if (is.null(newdata)) {
      by_training_row(values, object)
    } else {
      with_row_names(values, row_labels(newdata))
    }
  })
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

check_request <- function(object, type, interval, level, draws, se.fit) {
  refuse_foreign_type(type)
  type <- check_choice(type, c("response", "link", "class"))
  # "confidence" is what predict.lm() has taught everyone to type.
  interval <- check_choice(
    if (identical(interval, "confidence")) "credible" else interval,
    c("none", "credible", "prediction"),
    "interval"
  )
  level <- check_probability(level)
  asked <- c(
    `type = "class"` = type == "class",
    `draws = TRUE` = check_flag(draws),
    interval = interval != "none",
    `se.fit = TRUE` = check_flag(se.fit)
  )
  if (any(asked[1:2]) && sum(asked) > 1) {
    abort("{.code {names(which(asked))}} cannot be combined.")
  }
  if (interval == "none" && level != 0.95) {
    abort("{.arg level} is used only with {.arg interval}.")
  }
  binary <- object$family == "probit"
  if (type == "class" && !binary) {
    abort("{.code type = \"class\"} needs a binary response, and this is a regression.")
  }
  if (interval == "prediction" && binary) {
    abort(
      "A binary response has no prediction interval.",
      i = "Use {.code interval = \"credible\"} for its probability."
    )
  }
  list(
    type = type,
    interval = interval,
    se.fit = se.fit,
    probit = binary && type != "link",
    output = if (draws) {
      "draws"
    } else if (any(asked[3:4])) {
      "describe"
    } else {
      "means"
    },
    probabilities = if (interval != "none") interval_ends(level)
  )
}

interval_ends <- function(level) {
  c(1 - level, 1 + level) / 2
}

# `by_row` names the rows of a result.
shape_prediction <- function(values, request, object, by_row) {
  fit <- values[1, ]
  if (request$interval != "none") {
    fit <- cbind(fit = fit, lwr = values[3, ], upr = values[4, ])
  }
  fit <- by_row(fit)
  if (request$type == "class") {
    return(with_row_names(factor(object$classes[1 + (fit > 0.5)], object$classes), names(fit)))
  }
  if (!request$se.fit) {
    return(fit)
  }
  list(
    fit = fit,
    se.fit = by_row(values[2, ]),
    df = Inf,
    residual.scale = sigma.rustbart(object)
  )
}
