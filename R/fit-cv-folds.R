# Divides the rows into folds, and plans a fit of each setting in each.

# Each row's fold; NA for a row of zero weight. Random folds keep the rows of any `groups` together.
assign_folds <- function(folds, training, response, groups = NULL) {
  rows <- weighted_rows(training)
  count <- NROW(response$y)
  folds <- plain_column(folds)
  if (rlang::is_string(folds)) {
    abort(
      "{.arg folds} must be a number of folds, or give each row's fold, not {describe(folds)}.",
      i = "With a formula, name a column without quotes."
    )
  }
  if (length(folds) == 1) {
    folds <- check_count(folds, min = 2, max = length(rows))
    if (!is.null(groups)) {
      return(replace(rep(NA, count), rows, deal_groups(groups[rows], folds)))
    }
    # Dealing the rows out class by class gives each fold its share of events.
    shuffled <- rows[sample.int(length(rows))]
    strata <- find_family(response$family)$strata(response$y)
    dealt <- if (is.null(strata)) shuffled else shuffled[order(strata[shuffled])]
    return(replace(rep(NA, count), dealt, rep_len(seq_len(folds), length(rows))))
  }
  if (!is.atomic(folds) || length(folds) != count) {
    abort(
      paste(
        "{.arg folds} must be a number of folds, or give the fold of each of the {count} rows,",
        "not {describe(folds)}."
      )
    )
  }
  if (anyNA(folds[rows])) {
    abort("{.arg folds} is missing in row {data_numbers(training)[rows][is.na(folds[rows])][[1]]}.")
  }
  if (length(unique(folds[rows])) < 2) {
    abort("{.arg folds} must hold at least two different folds.")
  }
  replace(own_column(folds), -rows, NA)
}

# The copies of each row that each fold holds out, as a matrix. A row's first copy keeps its place
# in `folds`. The others fall by chance: an even split would make held-out rows echo the rest.
deal_copies <- function(folds, weights) {
  count <- max(folds, na.rm = TRUE)
  check_memory(32 * count * length(folds), "This search", "Use fewer {.arg folds}.")
  held <- outer(replace(folds, is.na(folds), 0), seq_len(count), `==`) + 0
  left <- pmax(round(weights) - 1, 0)
  for (fold in seq_len(count)) {
    dealt <- stats::rbinom(length(left), left, 1 / (count - fold + 1))
    held[, fold] <- held[, fold] + dealt
    left <- left - dealt
  }
  held
}

count_folds <- function(folds) {
  if (is.matrix(folds)) ncol(folds) else length(unique(stats::na.omit(folds)))
}

# For each fold, the rows that it leaves to `train` on and to `test`, each with their `weights`.
divide_rows <- function(folds, weights) {
  if (is.matrix(folds)) {
    totals <- rowSums(folds)
    copied <- function(copies) list(rows = which(copies > 0), weights = copies[copies > 0])
    return(lapply(seq_len(ncol(folds)), function(fold) {
      list(train = copied(totals - folds[, fold]), test = copied(folds[, fold]))
    }))
  }
  codes <- as.integer(factor(folds))
  side <- function(rows) list(rows = rows, weights = weights[rows])
  lapply(seq_len(max(codes, na.rm = TRUE)), function(fold) {
    list(train = side(which(codes != fold)), test = side(which(codes == fold)))
  })
}

# The `folds` and `jobs` for the core, a job for each fold and candidate, and their `steps` of
# progress. `training` comes with the `encoding` of all its rows.
plan_search <- function(training, response, folds, candidates) {
  count <- count_folds(folds)
  shared <- replace(candidates[[1]], "sigest", NA)
  settled <- lapply(candidates, settle_defaults, response$family, NROW(folds))
  largest <- settled[[which.max(vapply(settled, `[[`, 0L, "ntree"))]]
  encoding <- training$encoding
  if (length(shared$numcut) > 1) {
    # A fold can lack a level and so a dummy, but it has every variable.
    first_columns <- match(seq_along(encoding$names), encoding$variable)
    shared$numcut <- numcut_by_column(shared$numcut, encoding)[first_columns]
  }
  check_fit_memory(NROW(folds), encoding, largest, 0)
  check_memory(
    12 * count * NROW(folds) * (length(encoding$columns) + length(candidates)),
    "This search",
    "Use fewer {.arg folds}."
  )
  prepared <- lapply(divide_rows(folds, training$weights), function(sides) {
    prepare_fold(training, response, sides, shared)
  })
  inform_new_levels(unique(unlist(lapply(prepared, `[[`, "with_new_levels"))))
  jobs <- do.call(
    c,
    Map(
      function(fold, number) lapply(candidates, plan_job, fold, number),
      prepared,
      seq_along(prepared)
    )
  )
  sweeps <- vapply(
    jobs,
    function(job) length(job$plans) * as.double(job$plans[[1]]$nskip + job$plans[[1]]$ndpost),
    0
  )
  tested <- sum(vapply(prepared, function(fold) NROW(fold$observed$y), 0))
  list(
    folds = prepared,
    jobs = jobs,
    steps = sum(sweeps) + length(candidates) * tested
  )
}

inform_new_levels <- function(columns) {
  if (length(columns) > 0) {
    inform(
      "Some levels of {.var {columns}} occur in only one fold.",
      i = "When that fold is held out, they are treated as missing."
    )
  }
}

# Learns everything anew from the training side of one fold of `divide_rows()`.
prepare_fold <- function(training, response, sides, settings) {
  train <- sides$train$rows
  test <- sides$test$rows
  if (length(train) < 2) {
    abort("A fold leaves {length(train)} row to fit; use more rows or more {.arg folds}.")
  }
  kept <- replace(subset_training(training, train), "weights", list(sides$train$weights))
  model <- new_model(kept, take_response(response, train), settings)
  model$coverage <- NULL
  data <- model_data(model)
  model <- withCallingHandlers(learn_priors(model, data), rustbart_error = function(error) {
    abort(
      paste(
        "Outside the fold that holds row {data_numbers(training)[[test[[1]]]]}:",
        "{conditionMessage(error)}"
      ),
      i = "Give {.arg folds} that spread the values of the response over several folds."
    )
  })
  source <- take_rows(training$variables %||% training$x, test)
  rows <- prepare_rows(model, source, training$offset[test], new_levels = "missing")
  factors <- which(lengths(model$encoding$levels) > 0)
  unseen <- lapply(factors, function(j) unseen_levels(rows$x[[j]], model$encoding$levels[[j]]))
  rows$x <- encode(rows$x, model$encoding)
  rows$donors <- find_donors(rows$x, data$grid, settings$draws, function(draws) {
    data$x[spread_rows(seq_along(train), draws), , drop = FALSE]
  })
  observed <- list(
    y = take_rows(response$y, test),
    weights = sides$test$weights,
    offset = rows$offset,
    spread = diff(range(unclass(response$y)))
  )
  list(
    model = model,
    core = c(data[c("x", "z", "grid")], list(test = rows)),
    data = data,
    observed = if (has_shares(model)) with_successes(observed) else observed,
    with_new_levels = model$encoding$names[factors[lengths(unseen) > 0]]
  )
}

take_response <- function(response, rows) replace(response, "y", list(take_rows(response$y, rows)))

# The training data at `rows`, with what the formula learns from them alone.
subset_training <- function(training, rows) {
  by_row <- intersect(c("x", "y", "weights", "offset", "variables"), names(training))
  training[by_row] <- lapply(training[by_row], take_rows, rows)
  if (!is.null(training$recipe)) {
    relearned <- relearn_recipe(training$recipe, training$variables)
    training$recipe[names(relearned)] <- relearned
    training$recipe$groups <- relearn_groups(training$recipe$groups, training$variables)
    training$x <- relearned$predictors
  }
  training
}

# The offsets are already known for every row, so the fold's recipe leaves them out.
relearn_recipe <- function(recipe, variables) {
  # The variables are already picked from their tables, and go by those names.
  picked <- lapply(recipe$terms, name_picks, names(recipe$parts))
  env <- list2env(recipe$objects, parent = baseenv())
  learned <- learn_recipe(list(predictors = picked), variables, env, nrow(variables))
  predictors <- flatten_columns(learned$values, nrow(variables))
  c(learned$recipe, list(predictors = predictors, extra_offset = TRUE))
}

name_picks <- function(code, labels) {
  if (length(labels) == 0 || !is.call(code)) {
    code
  } else if (term_label(code) %in% labels) {
    as.name(term_label(code))
  } else {
    as.call(lapply(code, name_picks, labels))
  }
}

plan_job <- function(settings, fold, number) {
  model <- fold$model
  model$settings <- settle_defaults(settings, model$family, nrow(fold$data$x))
  family <- family_of(model)
  observed <- fold$observed
  shared <- c(observed[c("y", "offset")], list(weights = if (family$precisions) observed$weights))
  requests <- lapply(family$loss$requests(observed), function(request) {
    c(request, shared, list(family = describe_distribution(model, request$times)))
  })
  job <- list(fold = number, plans = plan_chains(model$settings), requests = requests)
  c(job, describe_model(model, fold$data))
}
