# What the probit and logit families share. A fit's `y` is 0 and 1, or shares of successes whose
# weights are their trials, or a matrix of successes and failures.

# Beyond this, a probability is 0 or 1 to every digit that a double holds.
largest_probit_offset <- 40

# As `new_family()`, for the link of a call to stats::binomial().
new_binomial_family <- function(..., glm) {
  link <- glm[[2]]
  new_family(
    name = link,
    title = paste(link, "model"),
    glm = glm,
    defaults = list(k = NA),
    types = c("response", "link", "class"),
    quantity = function(fit, type, times) {
      is_test <- is.call(fit$recipe$response) && fit$classes[[2]] == "TRUE"
      paste0("P(", response_label(fit), if (!is_test) paste(" =", fit$classes[[2]]), ")")
    },
    link_scale = link,
    classify = function(means) 1 + (means > 0.5),
    trials = function(y) if (is.matrix(y)) rowSums(y),
    decode = function(y, fit) {
      if (is.matrix(fit$y) || has_shares(fit)) y else decode_classes(y, fit)
    },
    encode = encode_binomial,
    residuals = function(fit) {
      rows <- binomial_rows(fit)
      replace(rows$y - fitted_means(fit), is.matrix(fit$y) & rowSums(cbind(fit$y)) == 0, 0)
    },
    spans = binomial_spans,
    describe_response = describe_successes,
    in_sample = function(fit) class_scores(binomial_outcomes(fit)),
    plot = function(fit, ...) plot_calibration(binomial_outcomes(fit), 2, ...),
    strata = function(y) binomial_rows(list(y = y))$y,
    loss = log_loss(),
    effect_unit = function(model, data) 0.5,
    priors = function(f, description) {
      list(probability = c(replace(f, "kind", "probability"), link = link))
    },
    ...
  )
}

is_binary <- function(training) {
  if (is_categorical(training$y)) TRUE else identical(two_values(training), c(0, 1))
}

is_success_table <- function(y) is.numeric(y) && NCOL(y) == 2 && !inherits(y, "Surv")

read_binomial <- function(training, link) {
  numbers <- training$source$rows
  check_link_offset(training$offset, link, numbers)
  if (is_success_table(training$y)) {
    y <- success_table(training$y, training$y_name, numbers)
    if (sum(rowSums(y)[weighted_rows(training)]) == 0) {
      abort("{.arg {training$y_name}} has no trials.")
    }
    return(list(y = y, classes = c("failure", "success")))
  }
  check_one_column(training)
  y <- if (is.numeric(training$y) && !is.null(training$weights)) as_double(training$y)
  if (!any(y > 0 & y < 1)) {
    return(read_two_classes(training))
  }
  y <- check_shares(y, training$y_name, numbers)
  list(y = y, classes = c("0", "1"), about = list(shares = TRUE))
}

# A row that is missing stays so.
success_table <- function(y, name, numbers = NULL) {
  y <- matrix(as_double(y), ncol = 2, dimnames = list(NULL, c("successes", "failures")))
  for (part in colnames(y)) {
    wrong <- !is.na(y[, part]) & !is_count(y[, part])
    if (any(wrong)) {
      abort(
        paste(
          "The {part} in {.arg {name}} must be whole numbers from 0 on,",
          "but {first_row(y[, part], wrong, numbers)}."
        ),
        i = if (part == "failures" && y[which(wrong)[[1]], part] < 0) {
          "That row has more successes than trials."
        }
      )
    }
  }
  round(y)
}

check_shares <- function(y, name, numbers = NULL) {
  wrong <- !is.na(y) & (y < 0 | y > 1)
  if (any(wrong)) {
    abort(paste(
      "{.arg {name}} holds shares of successes, which lie from 0 to 1,",
      "but {first_row(y, wrong, numbers)}."
    ))
  }
  y
}

encode_binomial <- function(y, fit, rows) {
  if (has_shares(fit)) {
    return(check_shares(check_length(y, rows, name = "y"), "y"))
  }
  if (!is.matrix(fit$y)) {
    return(encode_classes(y, fit, rows))
  }
  if (!is_success_table(y) || nrow(y) != rows) {
    abort("{.arg y} must be {.code cbind(successes, failures)}, with {rows} row{?s}.")
  }
  success_table(y, "y")
}

# The core's form of some `data`: each row's share of successes `y`, and its trials as `weights`.
binomial_rows <- function(data) {
  trials <- if (is.matrix(data$y)) rowSums(data$y) else rep(1, length(data$y))
  y <- if (is.matrix(data$y)) data$y[, 1] / pmax(trials, 1) else data$y
  list(y = y, weights = trials * row_repeats(data))
}

# Shares with their trials as `weights` are each one observation of successes and failures.
with_successes <- function(data) {
  replace(data, c("y", "weights"), list(data$weights * cbind(data$y, 1 - data$y), NULL))
}

binomial_spans <- function(fit) {
  counted <- binomial_rows(if (has_shares(fit)) fit else list(y = fit$y))
  trials <- pmax(round(counted$weights), 1)
  successes <- round(counted$y * trials)
  list(lower = successes - 1, upper = successes, trials = trials)
}

# As `class_outcomes()`, with the event second.
binomial_outcomes <- function(fit) {
  rows <- binomial_rows(fit)
  means <- fitted_means(fit)
  list(counts = rows$weights * cbind(1 - rows$y, rows$y), chances = cbind(1 - means, means))
}

describe_successes <- function(fit) {
  rows <- binomial_rows(fit)
  if (!is.matrix(fit$y) && !has_shares(fit)) {
    return(describe_event(fit))
  }
  totals <- format_count(round(c(sum(rows$y * rows$weights), sum(rows$weights))))
  sprintf("Successes: %s in %s trials", totals[[1]], totals[[2]])
}
