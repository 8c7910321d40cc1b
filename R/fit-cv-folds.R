# Divides the rows into folds, fits each setting in each, and scores the held-out rows.

# Each row's fold; NA for a row of zero weight.
assign_folds <- function(folds, training, response) {
  rows <- weighted_rows(training)
  count <- length(response$y)
  folds <- plain_column(folds)
  if (length(folds) == 1) {
    folds <- check_count(folds, min = 2, max = length(rows))
    # Dealing the rows out class by class gives each fold its share of events.
    shuffled <- rows[sample.int(length(rows))]
    dealt <- if (response$family == "probit") shuffled[order(response$y[shuffled])] else shuffled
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
    abort("{.arg folds} is missing in row {rows[is.na(folds[rows])][[1]]}.")
  }
  if (length(unique(folds[rows])) < 2) {
    abort("{.arg folds} must hold at least two different folds.")
  }
  replace(own_column(folds), -rows, NA)
}

# The `folds` and `jobs` for the core, a job for each fold and candidate, and their `steps` of
# progress. `training` comes with the `encoding` of all its rows.
plan_search <- function(training, response, folds, candidates) {
  held_out <- unname(split(seq_along(folds), folds, drop = TRUE))
  shared <- replace(candidates[[1]], "sigest", NA)
  largest <- candidates[[which.max(vapply(candidates, `[[`, 0L, "ntree"))]]
  encoding <- training$encoding
  if (length(shared$numcut) > 1) {
    # A fold can lack a level and so a dummy, but it has every variable.
    first_columns <- match(seq_along(encoding$names), encoding$variable)
    shared$numcut <- numcut_by_column(shared$numcut, encoding)[first_columns]
  }
  check_fit_memory(
    length(folds),
    encoding,
    settle_defaults(largest, response$family, length(folds)),
    0
  )
  check_memory(
    12 * length(held_out) * length(folds) * (length(encoding$columns) + length(candidates)),
    "This search",
    "Use fewer {.arg folds}."
  )
  prepared <- lapply(held_out, function(test) {
    prepare_fold(training, response, setdiff(unlist(held_out), test) |> sort(), test, shared)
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
  list(
    folds = prepared,
    jobs = jobs,
    steps = sum(sweeps) + length(candidates) * sum(lengths(held_out))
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

# Learns everything anew from the rows in `train`.
prepare_fold <- function(training, response, train, test, settings) {
  if (length(train) < 2) {
    abort("A fold leaves {length(train)} row to fit; use more rows or more {.arg folds}.")
  }
  y <- response$y[train] - (training$offset[train] %||% 0)
  if (response$family == "gaussian" && all(y == y[[1]])) {
    abort(
      "The response is constant outside the fold that holds row {test[[1]]}.",
      i = "Give {.arg folds} that spread its other values over several folds."
    )
  }
  source <- training$variables %||% training$x
  model <- list(recipe = relearn_recipe(training$recipe, take_rows(source, train)))
  predictors <- model$recipe$predictors %||% take_rows(source, train)
  model$encoding <- learn_encoding(predictors, settings$factors)
  fold <- prepare_data(
    predictors,
    response$y[train],
    training$weights[train],
    training$offset[train],
    model$encoding,
    settings
  )
  rows <- prepare_rows(model, take_rows(source, test), new_levels = "missing")
  fold$encoding <- model$encoding
  factors <- which(lengths(model$encoding$levels) > 0)
  unseen <- lapply(factors, function(j) unseen_levels(rows$x[[j]], model$encoding$levels[[j]]))
  fold$with_new_levels <- model$encoding$names[factors[lengths(unseen) > 0]]
  fold$observed <- response$y[test]
  fold$test <- list(x = encode(rows$x, model$encoding), offset = training$offset[test])
  if (response$family == "gaussian") {
    fold$test[c("y", "weights")] <- list(
      fold$observed,
      training$weights[test] %||% rep(1, length(test))
    )
  }
  fold$donors <- find_donors(fold$test$x, fold$grid, settings$draws, function(draws) {
    fold$x[spread_rows(seq_along(train), draws), , drop = FALSE]
  })
  fold
}

# The offsets are already known for every row, so the fold's recipe leaves them out.
relearn_recipe <- function(recipe, variables) {
  if (!is.null(recipe)) {
    # The variables are already picked from their tables, and go by those names.
    picked <- lapply(recipe$terms, name_picks, names(recipe$parts))
    env <- list2env(recipe$objects, parent = baseenv())
    learned <- learn_recipe(list(predictors = picked), variables, env, nrow(variables))
    predictors <- flatten_columns(learned$values, nrow(variables))
    c(learned$recipe, list(objects = recipe$objects, predictors = predictors))
  }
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
  settings <- settle_defaults(settings, settings$family, length(fold$y))
  if (settings$family == "gaussian") {
    check_sigest(settings$sigest, fold)
  }
  list(
    fold = number,
    response = core_response(fold, settings),
    prior = core_prior(settings, fold$encoding),
    plans = plan_chains(settings),
    donors = fold$donors
  )
}

# A row for each candidate: its `loss`, `se` and `coverage`.
score_search <- function(search, level, nthread, progress) {
  args <- list(folds = lapply(search$folds, `[`, c("x", "grid", "test")), nthread = nthread)
  scores <- do.call(
    c,
    run_tasks("rust_validate", args, search["jobs"], progress, search$steps / length(search$jobs))
  )
  regression <- !is.null(search$folds[[1]]$test$y)
  # In these units no square or sum overflows, whatever the user's are.
  units <- list(
    y = if (regression) diff(range(search$folds[[1]]$y)) else 1,
    weight = max(search$folds[[1]]$weights %||% 1)
  )
  totals <- mapply(
    function(job, scores) score_fold(search$folds[[job$fold]], scores, level, units),
    search$jobs,
    scores
  )
  by_fold <- function(name) matrix(totals[name, ], ncol = length(search$folds))
  to_loss <- if (regression) sqrt else identity
  spread <- apply(to_loss(by_fold("loss") / by_fold("weight")), 1, stats::sd)
  data.frame(
    loss = units$y * to_loss(rowSums(by_fold("loss")) / rowSums(by_fold("weight"))),
    se = units$y * spread / sqrt(length(search$folds)),
    coverage = rowSums(by_fold("covered")) / rowSums(by_fold("rows"))
  )
}

score_fold <- function(fold, scores, level, units) {
  y <- fold$observed
  if (is.null(fold$test$y)) {
    # A probability that has rounded to 0 or 1 must not make the loss infinite.
    likelihood <- pmax(ifelse(y == 1, scores, 1 - scores), .Machine$double.eps)
    return(c(loss = -sum(log(likelihood)), weight = length(y), covered = NA, rows = length(y)))
  }
  # For each row, its mean and the predictive probability below its response.
  scores <- matrix(scores, 2)
  weights <- fold$test$weights / units$weight
  c(
    loss = sum(weights * ((y - scores[1, ]) / units$y)^2),
    weight = sum(weights),
    covered = sum(abs(scores[2, ] - 0.5) <= level / 2),
    rows = length(y)
  )
}
