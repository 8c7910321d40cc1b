# Compares settings draw by draw, for averages and for single rows.
#
# Each odd row of `settings` is compared with the next. Without `settings`, the fit's own values are
# the differences. `about` is that of the table, and holds its `level` and `scale`.

check_scale <- function(scale, fit, asked) {
  scale <- check_choice(scale, c("difference", "ratio", "odds"))
  family <- family_of(fit)
  if (scale != "difference" && asked$type == "link" && !family$identity) {
    abort("{.code scale = \"{scale}\"} has no meaning for {.code type = \"link\"}.")
  }
  chances <- asked$type == "survival" || (asked$type == "response" && "class" %in% family$types)
  if (scale == "odds" && !chances) {
    abort("{.code scale = \"odds\"} needs probabilities, and not the {name_quantity(fit, asked)}.")
  }
  scale
}

# The value of no change.
neutral_value <- function(scale) if (is.null(scale) || scale == "difference") 0 else 1

# The table for `rows`, which are those left of `all`. `labels` has a row for each comparison.
contrast_table <- function(fit, rows, all, settings, labels, about, asked, nthread, verbose) {
  if (about$each) {
    questions <- row_questions(fit, rows, settings, about$scale, asked, nthread)
    return(row_table(questions, rows, all, labels, about, asked, verbose))
  }
  rows <- share_rows(rows, all)
  held <- list(settings %||% new_frame(list(), 1))
  draws <- held_averages(fit, rows, held, asked, nthread, verbose)[[1]]
  if (!is.null(settings)) {
    draws <- compare_averages(draws, about)
  }
  labels <- Reduce(cross_labels, list(labels, rows$groups, value_labels(asked)))
  new_scenarios(labels, summarise_changes(draws, about), draws, about)
}

compare_averages <- function(draws, about) {
  if (about$scale == "ratio" && any(draws <= 0)) {
    abort(
      "A ratio needs the {about$quantity} to be above zero, and in some draws it is not.",
      i = "Use {.code scale = \"difference\"}."
    )
  }
  ask_of_draws(draws, list(output = "draws", contrast = about$scale))
}

# Puts a `request` to the columns of a matrix of draws.
ask_of_draws <- function(draws, request) {
  plain <- list(family = list(name = "gaussian"), parameters = matrix(1, nrow(draws)))
  run_core(rust_predict_from_link, c(request, plain, list(link = draws, quantity = "link")))
}

summarise_changes <- function(draws, about) {
  read_changes(ask_of_draws(draws, change_request(about)))
}

change_request <- function(about, further = NULL) {
  list(
    output = "describe",
    probabilities = c(interval_ends(about$level), further),
    reference = neutral_value(about$scale),
    chains = tabulate(about$chain)
  )
}

# The core's answer to a `change_request()`, as columns.
read_changes <- function(values) {
  last <- nrow(values)
  wanted <- c(estimate = 1, lwr = 3, upr = 4, prob.positive = last - 1, mcse = last)
  new_frame(lapply(wanted, function(row) values[row, ]), ncol(values))
}

# For each comparison, all that the core needs to give its draws at any of the rows.
row_questions <- function(fit, rows, settings, scale, asked, nthread) {
  ask <- function(sides) {
    stacked <- function(part) {
      values <- lapply(sides, `[[`, part)
      joined <- if (is.matrix(values[[1]])) do.call(rbind, values) else unlist(values)
      take_rows(joined, order(rep(seq_len(nrow(rows$x)), length(sides))))
    }
    sides <- lapply(sides, function(side) {
      side$x <- encode(side$x, fit$encoding)
      # The rows' own `weights` are those in an average.
      with_mean_weights(replace(side, "weights", NULL), fit, asked)
    })
    args <- sapply(c("x", "z", "offset", "weights"), stacked, simplify = FALSE)
    contrast <- list(contrast = if (length(sides) == 2) scale)
    c(args, contrast, core_request(fit, asked, nthread), forest_args(fit, args$x))
  }
  if (is.null(settings)) {
    return(list(ask(list(rows))))
  }
  check_memory(
    8 * nrow(rows$x) * (nrow(settings) + 4) * length(fit$encoding$columns),
    "A contrast for each row",
    "Give fewer rows, or fewer values in {.arg at}."
  )
  hold <- function(row) hold_rows(fit, rows, take_rows(settings, row))
  lapply(seq(1, nrow(settings), by = 2), function(row) ask(list(hold(row), hold(row + 1))))
}

# A row that has been left out keeps its place, with missing values. The table holds the `questions`
# in place of its draws, which are far larger.
row_table <- function(questions, rows, all, labels, about, asked, verbose) {
  count <- length(rows$numbers)
  progress <- new_progress(verbose, as.double(count) * length(questions), "Rows")
  request <- change_request(about, if (about$scale == "ratio") 0)
  answers <- lapply(seq_along(questions), function(j) {
    run_core(rust_predict, c(questions[[j]], request), offset_progress(progress, (j - 1) * count))
  })
  width <- values_per_row(asked)
  values <- matrix(unlist(answers), nrow(answers[[1]]) / width)
  if (about$scale == "ratio") {
    values <- without_sign_changes(values, about)
  }
  places <- expand.grid(
    row = match(all$numbers, rows$numbers),
    question = seq_along(questions),
    value = seq_len(width)
  )
  columns <- places$value + width * (places$row - 1 + count * (places$question - 1))
  about[c("questions", "places")] <- list(questions, places)
  own <- new_frame(c(list(row = all$numbers), all$subgroups), length(all$numbers))
  labels <- Reduce(cross_labels, list(own, labels, value_labels(asked)))
  new_scenarios(labels, read_changes(values[, columns, drop = FALSE]), NULL, about)
}

# The fifth row of `values` holds the least draw of each ratio.
without_sign_changes <- function(values, about) {
  undefined <- which(values[5, ] <= 0)
  if (length(undefined) > 0) {
    inform(
      "In {length(undefined)} row{?s} the {about$quantity} can change sign, so there is no ratio.",
      i = "Use {.code scale = \"difference\"} for those."
    )
  }
  values[, undefined] <- NA
  values
}

# The draws behind the rows of a table that were first at `positions`.
table_draws_at <- function(about, positions) {
  if (!is.null(about$draws)) {
    return(about$draws[, positions, drop = FALSE])
  }
  count <- length(about$chain)
  if (is.null(about$questions)) {
    abort("This table has no draws.", i = "Compute it again.")
  }
  check_memory(32 * count * length(positions), "The draws", "Select fewer rows of the table.")
  places <- about$places[positions, ]
  draws <- matrix(NA_real_, count, length(positions))
  for (same in split(which(!is.na(places$row)), places$question[!is.na(places$row)])) {
    args <- about$questions[[places$question[[same[[1]]]]]]
    rows <- places$row[same]
    rows <- if (is.null(args$contrast)) rows else c(rbind(2 * rows - 1, 2 * rows))
    args[c("x", "z", "offset")] <- lapply(args[c("x", "z", "offset")], take_rows, rows)
    found <- matrix(run_core(rust_predict, c(args, output = "draws")), count)
    draws[, same] <- found[, places$value[same] + max(about$places$value) * (seq_along(same) - 1)]
  }
  draws
}
