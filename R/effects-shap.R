#' Shapley values
#'
#' Divides each row's prediction among the variables. A variable's value is how far it moves that
#' prediction from the `baseline`, the average prediction of the background rows, so a row's values
#' and the baseline add up to `predict(fit, type = "link")`. They are computed exactly from the
#' trees, for every posterior draw, and no random numbers are used.
#'
#' The values are interventional. A set of variables is worth the average prediction when they keep
#' the row's own values and the others come from a background row. So a variable that the fit does
#' not use gets zero, whatever it is correlated with. They describe the fit, and not what would
#' happen if the variable were changed in the world.
#'
#' @section What counts as a variable:
#' | In the model | In the result |
#' |---|---|
#' | A factor, or terms of one variable such as `poly(x, 2)` | One variable in all terms. |
#' | A term of several variables, such as `I(a * b)` | A variable of its own. |
#' | An offset | The column `(offset)`: the row's offset less the background's average. |
#' | A group term such as `(1 + t \| g)` | Its whole effect, slopes included, counts for `g`. |
#' | A forest for the `variance` | Nothing, as it is no part of f(x). |
#'
#' In [bart_causal()], the treatment is one variable, centred as that model centres it, and the
#' propensity score is another. To explain the effect alone, use [bart_effect_forest()].
#'
#' @param fit A fit from [bart()].
#' @param newdata Matrix or data frame of rows to explain. The default is the training rows.
#' @param background Matrix or data frame of rows to compare with. The default is the training rows,
#'   each as often as its weight if weights count rows. A row with every predictor missing is left
#'   out, with a message.
#' @param interval String: `"credible"` adds an interval to each value.
#' @param offset,offset.background Numeric vectors, the offsets of `newdata` and `background`, as in
#'   [predict.bart()].
#' @inheritParams predict.bart
#' @param ... Must be empty.
#' @return A matrix of rows by variables, of class `rustbart_shap`, with the attribute `baseline`.
#'   Where a row has a value for each class, the classes are a third dimension, and each has its own
#'   baseline. `draws` puts the draws first, in both, and `interval` puts `fit`, `lwr` and `upr`
#'   last.
#' @seealso [plot.rustbart_shap()] draws them, and [bart_importance()] ranks variables by them.
#' @examples
#' set.seed(1)
#' fit <- bart(Ozone ~ ., airquality)
#' bart_shap(fit, airquality[1:3, ])
#' bart_shap(fit, airquality[1:3, ], interval = "credible")[, "Temp", ]
#'
#' # Why is the second day's prediction not the first's?
#' bart_shap(fit, airquality[2, ], background = airquality[1, ])
#' @export
bart_shap <- function(
  fit,
  newdata = NULL,
  background = NULL,
  draws = FALSE,
  interval = c("none", "credible"),
  level = 0.95,
  ...,
  offset = NULL,
  offset.background = NULL,
  re.form = NULL,
  nthread = NULL,
  verbose = TRUE
) {
  check_dots_empty(...)
  fit <- choose_effects(check_fit(fit), re.form)
  interval <- check_choice(interval, c("none", "credible"))
  request <- check_request(fit, read_type(fit, "link"), interval, level, draws, se.fit = FALSE)
  rows <- chosen_rows(fit, newdata, offset)
  others <- shapley_background(fit, background, offset.background)
  progress <- new_progress(check_flag(verbose), nrow(rows$x), "Rows")
  values <- add_offset_values(
    ask_shapley(fit, rows, others, request, nthread, progress),
    rows,
    others
  )
  numbers <- stats::setNames(
    seq_len(nrow(rows$x)),
    if (is.null(newdata)) fit[["row.names"]] else row_labels(newdata)
  )
  numbers[rows$empty] <- NA
  if (is.null(newdata) && !draws) {
    numbers <- stats::napredict(fit$na.action, numbers)
  }
  about <- list(
    output = request$output,
    level = level,
    classes = request$labels,
    quantity = name_quantity(fit, request),
    data = take_rows(explained_variables(fit, rows, newdata), unname(numbers))
  )
  structure(
    shape_shapley(values, numbers, request),
    baseline = shapley_baseline(fit, others, request, nthread),
    about = about,
    class = c(
      "rustbart_shap",
      if (request$output == "means" && is.null(request$labels)) "matrix",
      "array"
    )
  )
}

# The background rows, with their `shares` in an average.
shapley_background <- function(fit, background, offset) {
  if (is.null(background)) {
    rows <- background_rows(fit, offset = offset)
  } else {
    rows <- prepare_rows(fit, background, offset, name = "background")
    if (nrow(rows$x) == 0) {
      abort("{.arg background} has no rows.")
    }
    rows <- without_empty(rows, rows$empty, "background")
  }
  counts <- rows[["weights"]] %||% rep(1, nrow(rows$x))
  list(x = rows$x, z = rows[["z"]], offset = rows[["offset"]], shares = counts / sum(counts))
}

# The variable that each column of x, and then of z, counts for.
shapley_players <- function(fit) {
  variables <- column_variables(fit)
  owners <- unlist(unname(ask_terms("owners", fit)))[colnames(fit[["z"]])]
  factor(c(as.character(variables), unname(owners)), union(levels(variables), owners))
}

# The core's request for some `rows` among a `background`, without their columns.
shapley_request <- function(fit, output, explained, shares) {
  list(
    output = output,
    explained = explained,
    shares = shares,
    players = as.integer(shapley_players(fit)),
    predictors = link_width(fit)
  )
}

# The core's answer as numbers by variables by classes by rows, or for sizes as numbers by
# variables.
ask_shapley <- function(fit, rows, background, request, nthread, progress = NULL) {
  variables <- levels(shapley_players(fit))
  count <- nrow(rows$x)
  numbers <- switch(request$output, means = 1, describe = 3, length(fit$chain))
  shape <- c(
    numbers,
    length(variables),
    if (request$output != "size_draws") c(link_width(fit), count)
  )
  check_memory(
    24 * prod(shape),
    "The array of Shapley values",
    "Explain fewer rows at a time, or ask for means or intervals instead of {.arg draws}."
  )
  args <- list(x = encode(rows$x, fit$encoding), z = rows[["z"]])
  if (!identical(rows$x, background$x) || !identical(rows[["z"]], background[["z"]])) {
    args <- list(
      x = rbind(args$x, encode(background$x, fit$encoding)),
      z = rbind(args$z, background$z)
    )
  }
  args <- c(
    args,
    forest_args(fit, args$x),
    shapley_request(fit, request$output, count, background$shares),
    list(probabilities = request$probabilities, nthread = check_threads(nthread))
  )
  values <- run_core(rust_shapley, args, progress)
  dim(values) <- shape
  dimnames(values)[[2]] <- variables
  values
}

# An offset is known, so it has the same value in every draw. A model with one has no classes.
add_offset_values <- function(values, rows, background) {
  if (is.null(rows$offset) && is.null(background$offset)) {
    return(values)
  }
  shape <- dim(values)
  gaps <- (rows$offset %||% numeric(shape[[4]])) - sum(background$shares * background$offset)
  names <- make.unique(c(dimnames(values)[[2]], "(offset)"))
  values <- values[, c(seq_len(shape[[2]]), NA), , , drop = FALSE]
  values[, length(names), , ] <- rep(gaps, each = shape[[1]])
  dimnames(values)[[2]] <- names
  values
}

# The values at the rows with these named `numbers`, in the user's order of dimensions.
shape_shapley <- function(values, numbers, request) {
  if (anyNA(numbers)) {
    # fmt: skip
    values <- values[, , , numbers, drop = FALSE]
  }
  labels <- list(
    if (request$output == "describe") c("fit", "lwr", "upr"),
    dimnames(values)[[2]],
    request$labels,
    names(numbers)
  )
  kept <- c(
    if (request$output == "draws") 1,
    c(4, 2),
    if (!is.null(request$labels)) 3,
    if (request$output == "describe") 1
  )
  structure(aperm(values, union(kept, 1:4)), dim = dim(values)[kept], dimnames = labels[kept])
}

shapley_baseline <- function(fit, background, request, nthread) {
  ask <- function(output) {
    summarise_rows(fit, background, replace(request, "output", output), nthread)
  }
  if (request$output != "draws") {
    return(stats::setNames(c(ask("means") %*% background$shares), request$labels))
  }
  draws <- c(ask("average"))
  if (is.null(request$labels)) {
    draws
  } else {
    matrix(draws, length(fit$chain), dimnames = list(NULL, request$labels))
  }
}

# A data frame of what the plots show of each variable in `rows`, as the user holds it.
explained_variables <- function(fit, rows, newdata) {
  given <- if (is.null(newdata)) fit$x.train else as_variables(newdata, "newdata")
  variables <- column_variables(fit)
  column <- function(name) {
    if (!is.null(fit$recipe) && name %in% intersect(formula_variables(fit), names(given))) {
      return(convert_columns(unclass(given)[name])[[1]])
    }
    position <- unique(fit$encoding$variable[variables == name])
    if (length(position) == 1) predictor_column(rows$x, position)
  }
  columns <- lapply(stats::setNames(nm = levels(shapley_players(fit))), column)
  columns[["(offset)"]] <- columns[["(offset)"]] %||% rows$offset
  own_copy(new_frame(Filter(Negate(is.null), columns), nrow(rows$x)))
}

#' @export
print.rustbart_shap <- function(x, digits = 3, ...) {
  about <- attr(x, "about")
  baseline <- attr(x, "baseline")
  if (about$output == "draws") {
    baseline <- colMeans(as.matrix(baseline))
  }
  writeLines(c(
    paste("Shapley values of", about$quantity),
    strwrap(paste("Baseline:", toString(paste(names(baseline), format(baseline, digits = digits)))))
  ))
  print(array(x, dim(x), dimnames(x)), digits = digits, ...)
  invisible(x)
}
