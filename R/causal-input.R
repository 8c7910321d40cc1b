# Reads the treatment, the score and the moderators of a causal forest.

# An argument's value, which may read the data. The bare name of a column gives that name.
column_or_value <- function(argument, data) {
  data <- as_variables(data, "data")
  code <- rlang::quo_get_expr(argument)
  if (is.name(code) && as.character(code) %in% names(data)) {
    value <- try_quietly(rlang::eval_tidy(argument))
    if (rlang::is_string(value) && value %in% names(data)) value else as.character(code)
  } else {
    evaluate_argument(argument, data)
  }
}

check_column_name <- function(name, data, argument) {
  if (!rlang::is_string(name)) {
    abort("{.arg {argument}} must be the name of a column of {.arg data}, not {describe(name)}.")
  }
  if (!name %in% names(data)) {
    meant <- nearest(name, names(data) %||% character())
    abort(
      "{.arg {argument}} names {.var {name}}, which is not a column of {.arg data}.",
      i = if (length(meant) > 0) "Did you mean {.var {meant}}?"
    )
  }
  match_names(names(data), name, "data")
}

# The training data, with the treatment among its `variables` but not its predictors. `treated`
# marks those rows, and `causal` is what the fit keeps.
causal_training <- function(formula, data, treatment, propensity, arguments, na.action) {
  labels <- row_labels(data)
  data <- as_variables(data, "data")
  column <- own_column(data[[check_column_name(treatment, data, "treatment")]])
  formula <- without_treatment(formula, treatment)
  score <- if (rlang::is_string(propensity)) {
    names(data)[[check_column_name(propensity, data, "propensity")]]
  } else if (!is.null(propensity)) {
    unused_name("propensity", c(names(data), all.vars(formula)))
  }
  if (!is.null(score)) {
    if (!score %in% names(data)) {
      values <- list(check_length(propensity, NROW(column)))
      data <- named_rows(c(as.list(data), stats::setNames(values, score)), NROW(column), labels)
    }
    check_numeric(plain_column(data[[score]]), score)
    formula[[length(formula)]] <- call("+", formula[[length(formula)]], as.name(score))
  }
  training <- formula_training(formula, data, arguments, na.action, reserved = c(treatment, score))
  if (NCOL(column) != 1 || NROW(column) != training$source$count || !is.atomic(column)) {
    abort("The treatment {.var {treatment}} must have one value for each row.")
  }
  column <- unname(column[training$source$rows])
  training$variables[[treatment]] <- column
  arms <- find_arms(column, weighted_rows(training), treatment, training$source$rows)
  training$causal <- list(treatment = treatment, arms = arms, score = score)
  training$treated <- is_treated(column, training$causal)
  if (!is.null(score)) {
    check_score(as_double(training$x[[score]]), score, numbers = training$source$rows)
  }
  training$causal$share <- mean(training$treated[weighted_rows(training)])
  training
}

# The treatment may stand in the formula as a term of its own, which means nothing more.
without_treatment <- function(formula, treatment) {
  uses <- sum(all.vars(formula, unique = FALSE) == treatment)
  if (uses == 0) {
    return(formula)
  }
  rest <- formula[[length(formula)]]
  bare <- function(term) is.name(term) && as.character(term) == treatment
  while (operator(rest) %in% c("+", "-") && length(rest) == 3) {
    uses <- uses - bare(rest[[3]])
    rest <- rest[[2]]
  }
  if (uses > bare(rest)) {
    abort(
      "The treatment {.var {treatment}} cannot be part of a term of the formula, or its response.",
      i = "Leave it out: its effect has a forest of its own, which finds what it varies with."
    )
  }
  formula[[length(formula)]] <- call("-", formula[[length(formula)]], as.name(treatment))
  formula
}

# The control's value and the treated's. `numbers` are the rows' places in the data.
find_arms <- function(column, used, name, numbers) {
  column_type(column, name)
  missing <- numbers[is.na(column)]
  if (length(missing) > 0) {
    abort(
      paste(
        "The treatment {.var {name}} is missing in {length(missing)} row{?s},",
        "first in row {missing[[1]]}."
      ),
      i = "Remove those rows."
    )
  }
  arms <- sort(unique(column[used]))
  if (length(arms) != 2) {
    abort(
      "The treatment {.var {name}} must have two values, but it has {length(arms)}.",
      i = "{cli::qty(length(arms))}{?It is/They are} {.val {format_values(arms)}}.",
      i = if (length(arms) > 2) {
        "Compare two at a time with {.arg subset}, or use {.fn bart_contrast}."
      }
    )
  }
  other <- !column %in% arms
  if (any(other)) {
    abort(
      "The treatment {.var {name}} must have two values, but {first_row(column, other, numbers)}.",
      i = "A row of zero weight still gets a fitted value. Leave it out with {.arg subset}."
    )
  }
  arms
}

# Whether each value of the treatment is the treated's. Only `optional` rows may have neither.
is_treated <- function(column, causal, optional = FALSE) {
  arms <- causal$arms
  arm <- if (is.factor(arms) || is.character(arms) || is.factor(column) || is.character(column)) {
    match(as.character(column), as.character(arms))
  } else {
    match(as_double(column, column_unit(arms), causal$treatment), as_double(arms))
  }
  wrong <- is.na(arm) & !optional
  if (any(wrong)) {
    abort(paste(
      "The treatment {.var {causal$treatment}} must be {.or {.val {format_values(arms)}}},",
      "but {first_row(column, wrong)}."
    ))
  }
  arm %in% 2
}

# Only `optional` rows may lack a score.
check_score <- function(score, name, optional = FALSE, numbers = NULL) {
  wrong <- !(score > 0 & score < 1) %in% TRUE & !(optional & is.na(score))
  if (any(wrong)) {
    abort(paste(
      "The propensity score {.var {name}} must be above 0 and below 1,",
      "but {first_row(score, wrong, numbers)}."
    ))
  }
}

# The positions of the formula's terms that the effect may depend on.
choose_moderators <- function(moderators, training) {
  recipe <- training$recipe
  reads <- recipe$reads[seq_along(recipe$terms)]
  labels <- names(recipe$terms)
  if (is.null(moderators)) {
    chosen <- !labels %in% training$causal$score
  } else {
    if (inherits(moderators, "formula") && length(moderators) == 2) {
      dot <- setdiff(unlist(reads), training$causal$score)
      moderators <- names(read_terms(moderators[[2]], dot)$predictors)
    }
    if (!is.character(moderators) || anyNA(moderators)) {
      abort("{.arg moderators} must be names of variables, not {describe(moderators)}.")
    }
    chosen <- labels %in% moderators | vapply(reads, function(read) all(read %in% moderators), NA)
    unknown <- setdiff(moderators, c(labels[chosen], unlist(reads[chosen])))
    if (length(unknown) > 0) {
      abort(
        "{.arg moderators} names {.var {unknown}}, which {?is no term/are no terms} of the formula."
      )
    }
  }
  if (!any(chosen)) {
    abort("The effect needs at least one predictor among its {.arg moderators}.")
  }
  unname(which(chosen))
}
