#' Drive one chain yourself
#'
#' Makes a BART chain that you advance one sweep at a time, and whose response, offset, weights and
#' sigma you can change in between. That puts BART inside your own Gibbs sampler;
#' `vignette("sampler")` has an example.
#'
#' The sampler takes its seed from R's generator when it is made, so [set.seed()] reproduces it. It
#' changes in place: a copy is the same chain. It lives only in this R process and those forked from
#' it. After `saveRDS()`, or on a cluster's worker, it gives an error.
#'
#' @param x Matrix, data frame or vector of predictors, as `x.train` in [bart()].
#' @param y Vector, the first response: numbers, or two classes for probit.
#' @param range Numeric vector, the two ends of the range that the prior on f(x) covers. The default
#'   is that of [bart()]. If you give it, the first `y` sets nothing and may be constant, and the
#'   default `sigest` is a quarter of its width. Not for probit.
#' @param ... Settings of [bart()] that describe the model, such as `ntree`, `k`, `sigdf`, `sparse`
#'   and `family`, which can be `"gaussian"` or `"probit"`.
#' @param weights,offset Numeric vectors, as in `$set()`. At least two weights must be positive.
#' @param sigma Number, as in `$set()`.
#' @return A list of functions, of class `rustbart_sampler`.
#'
#' | Function | Does |
#' |---|---|
#' | `$step(sweeps = 1)` | Draws the trees, and sigma unless it is fixed, this many times. |
#' | `$set(y, offset, weights, sigma)` | Replaces any of these, from the next step on. |
#' | `$fitted()` | Gives the current draw of f at the training rows, without the offset. |
#' | `$sigma()` | Gives the current sigma, which is 1 for probit. |
#' | `$predict(newdata)` | Gives the current draw of f at new rows. |
#'
#' In `$set()`, `offset` and `weights` take one number for each row, or one for all. `NULL` keeps
#' them as they are, so remove them with 0 and 1. Weights are precisions and may be zero. A `sigma`
#' stays fixed until `sigma = NA` frees it, and cannot be given with `variance = TRUE`. `y` less its
#' offset must stay within ten widths of the middle of `range`, or further where a small weight
#' makes the noise that much wider. After an error the chain is as it was.
#' @examples
#' set.seed(1)
#' sampler <- bart_sampler(mtcars[c("wt", "hp")], mtcars$mpg)
#' sampler$step(100)
#' sampler$set(offset = 2 * mtcars$am)
#' sampler$step()
#' head(sampler$fitted())
#' sampler$sigma()
#' @export
bart_sampler <- function(x, y, range = NULL, ..., weights = NULL, offset = NULL, sigma = NULL) {
  check_exact_names()
  settings <- check_sampler_settings(list(...))
  training <- as_training(x, y, NULL, offset, y_name = "y", x_name = "x")
  training$range <- check_sampler_range(range)
  weights <- check_weights(weights, nrow(training$x), recycle = TRUE)
  response <- read_sampler_response(training, settings$family, weights)
  model <- new_fit(new_model(training, response, settings), NULL)
  data <- model_data(model)
  data$weights <- weights
  model <- learn_sampler_priors(model, data, training$range)
  args <- c(data[c("x", "z", "grid")], describe_model(model, data), list(seed = draw_seed()))
  args$family <- family_of(model)$renew(args$family, list(weights = weights, sigma = sigma))
  description <- args$family
  args$family <- without_placeholders(description)
  model[c("offset", "chain")] <- list(NULL, 1L)
  new_sampler(run_core(rust_sampler_new, args), model, description)
}

check_sampler_settings <- function(given) {
  settings <- check_settings(merge_settings(given, names(formals(bart_sampler))))
  unused <- intersect(names(given), names(run_checks))
  if (length(unused) > 0) {
    abort("{.arg {unused}} {?has/have} no part in a sampler, which you run with {.code $step()}.")
  }
  settings
}

check_sampler_range <- function(range) {
  if (is.null(range)) {
    return(NULL)
  }
  if (!is.numeric(range) || length(range) != 2 || !all(is.finite(range)) || diff(range) <= 0) {
    abort("{.arg range} must be two finite numbers, the lower first, not {describe(range)}.")
  }
  as_double(range)
}

new_sampler <- function(pointer, model, description) {
  force(pointer)
  family <- family_of(model)
  count <- NROW(model$y)
  act <- function(...) call_sampler(pointer, list(...))
  # R looks for Ctrl-C between calls, each of which takes well under a second.
  most_sweeps <- max(floor(1e8 / ((count + 2000) * model$settings$ntree)), 1)
  step <- function(sweeps = 1) {
    sweeps <- check_count(sweeps, min = 0)
    while (sweeps > 0) {
      act(action = "step", sweeps = min(sweeps, most_sweeps))
      sweeps <- sweeps - most_sweeps
    }
  }
  set <- function(y = NULL, offset = NULL, weights = NULL, sigma = NULL) {
    changes <- list()
    changes$y <- if (!is.null(y)) check_by_row(encode_response(y, model, count), count, name = "y")
    changes$offset <- check_by_row(offset, count, recycle = TRUE, unit = response_unit(model))
    changes$weights <- if (!is.null(weights)) check_weights(weights, count, recycle = TRUE)
    changes$sigma <- sigma
    renewed <- family$renew(description, changes)
    act(action = "set", family = without_placeholders(renewed))
    description <<- renewed
    invisible()
  }
  predict <- function(newdata) {
    model[c("trees", "family.draws")] <- list(
      act(action = "trees")$trees,
      t(act(action = "parameters"))
    )
    request <- c(read_type(model, "link"), output = "draws")
    c(summarise_rows(model, prepare_rows(model, newdata), request))
  }
  methods <- list(
    step = step,
    set = set,
    fitted = function() act(action = "fitted"),
    sigma = function() c(act(action = "parameters"), 1)[[1]],
    predict = predict
  )
  about <- paste("BART sampler for a", family$title, "on", count_of(count, "row"))
  structure(methods, about = about, class = "rustbart_sampler")
}

call_sampler <- function(pointer, args) {
  result <- rust_sampler_call(args, pointer)
  if (!is.character(result)) {
    return(result)
  }
  if (result[[1]] == "damaged") {
    abort(
      "This sampler has lost its chain: it was saved, sent to a worker, or ran out of memory.",
      i = "Make a new one with {.fn bart_sampler}, in the process that uses it."
    )
  }
  abort_core(result)
}

#' @export
print.rustbart_sampler <- function(x, ...) {
  writeLines(c(attr(x, "about"), paste("Functions:", toString(paste0("$", names(x), "()")))))
  invisible(x)
}
