#' The effects of each group
#'
#' Gives the posterior of the intercepts and slopes of a fit's [group terms][group-terms], on the
#' link scale. The generic is that of nlme, which lme4 also uses: call `nlme::ranef(fit)`, or attach
#' either package.
#'
#' @param object A fit from [bart()] whose formula has group terms.
#' @param level Number, the probability inside each interval.
#' @param draws Logical: return every posterior draw?
#' @param x A result of `ranef()`.
#' @param row.names,optional Not used.
#' @param ... For `plot()`, graphical parameters. Otherwise it must be empty.
#' @return As in lme4, a list with a data frame of posterior means for each grouping, which has a
#'   row for each group and a column for each effect.
#'
#'   `as.data.frame()` makes one table of it, with the columns `grouping`, `effect`, `group`,
#'   `estimate`, the posterior standard deviation `sd`, and the interval from `lwr` to `upr`.
#'   `print()` shows its first rows. `plot()` draws each effect in a panel, in order of size.
#'
#'   With `draws`, a list of arrays of draws by groups by effects.
#' @examplesIf requireNamespace("nlme", quietly = TRUE)
#' set.seed(1)
#' fit <- bart(distance ~ age + Sex + (1 | Subject), nlme::Orthodont)
#' effects <- nlme::ranef(fit)
#' effects
#' plot(effects)
#' @exportS3Method nlme::ranef
ranef.rustbart <- function(object, level = 0.95, draws = FALSE, ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  level <- check_probability(level)
  groupings <- group_state(object)$groupings
  if (is.null(groupings)) {
    abort("This fit has no group terms.", i = "Add one such as {.code (1 | g)} to its formula.")
  }
  numbers <- stats::setNames(seq_along(groupings), names(groupings))
  if (check_flag(draws)) {
    return(lapply(numbers, ask_effects, object, list(output = "draws")))
  }
  request <- list(output = "describe", probabilities = interval_ends(level))
  summaries <- lapply(numbers, ask_effects, object, request)
  means <- lapply(summaries, function(values) {
    means <- array(values[1, , ], dim(values)[-1], dimnames(values)[-1])
    named_rows(matrix_columns(means), nrow(means), rownames(means))
  })
  table <- do.call(rbind, unname(Map(effects_table, summaries, names(summaries))))
  structure(means, about = list(level = level, table = table), class = "rustbart_ranef")
}

# The core's output for grouping number `j`, as numbers by groups by effects. An effect is its term
# at a row that has only that effect's column.
ask_effects <- function(j, object, request) {
  trees <- stored_trees(object)
  grouping <- group_state(object)$groupings[[j]]
  names <- grouping_z_names(grouping, j)
  count <- length(grouping$labels)
  check_request_memory(object, request, 2 * count * length(grouping$columns))
  args <- list(
    trees = trees,
    which_terms = term_positions(trees, "groups")[[j]],
    # The last row is in no group, and gives the centre of the link scale.
    x = matrix(0, count + 1, length(object$encoding$columns)),
    z = matrix(0, count + 1, ncol(object$z), dimnames = list(NULL, colnames(object$z))),
    family = list(name = "gaussian"),
    parameters = matrix(1, length(object$chain)),
    quantity = "link",
    nthread = check_threads(NULL)
  )
  args$z[, names[[1]]] <- c(grouping$shown, NaN)
  values <- lapply(names[-1], function(name) {
    # A term is rounded at each row, so a slope is read off at the size that its variable has.
    unit <- max(abs(object$z[, name]))
    args$z[, name] <- unit
    found <- run_core(rust_predict, c(args, request))
    (found[, seq_len(count), drop = FALSE] - found[, count + 1]) / unit
  })
  labels <- list(NULL, grouping$labels[grouping$shown], grouping$columns)
  array(unlist(values), c(dim(values[[1]]), length(values)), labels)
}

effects_table <- function(values, grouping) {
  labels <- dimnames(values)
  data.frame(
    grouping = grouping,
    effect = rep(labels[[3]], each = length(labels[[2]])),
    group = labels[[2]],
    estimate = c(values[1, , ]),
    sd = c(values[2, , ]),
    lwr = c(values[3, , ]),
    upr = c(values[4, , ]),
    row.names = NULL
  )
}

#' @rdname ranef.rustbart
#' @export
as.data.frame.rustbart_ranef <- function(x, row.names = NULL, optional = FALSE, ...) {
  attr(x, "about")$table
}

# The table in parts, one for each effect of each grouping.
effect_parts <- function(x) {
  table <- as.data.frame(x)
  unname(split(table, cumsum(!duplicated(table[c("grouping", "effect")]))))
}

effect_title <- function(part) {
  what <- if (part$effect[[1]] == "(Intercept)") {
    "Intercept"
  } else {
    paste("Slope of", part$effect[[1]])
  }
  paste(what, "by", part$grouping[[1]])
}

#' @rdname ranef.rustbart
#' @export
print.rustbart_ranef <- function(x, ...) {
  most <- 10
  for (part in effect_parts(x)) {
    writeLines(paste0(effect_title(part), ", with ", interval_words(attr(x, "about")$level)))
    print(utils::head(part[-(1:2)], most), digits = 3, row.names = FALSE)
    if (nrow(part) > most) {
      writeLines(paste("... and", format_count(nrow(part) - most), "more in as.data.frame()"))
    }
  }
  invisible(x)
}

# More groups than this are drawn without their labels.
most_labelled <- 40

#' @rdname ranef.rustbart
#' @export
plot.rustbart_ranef <- function(x, ...) {
  parts <- effect_parts(x)
  if (length(parts) > 1) {
    across <- ceiling(sqrt(length(parts)))
    local_panels(ceiling(length(parts) / across), across)
  }
  label <- paste("Effect, with", interval_words(attr(x, "about")$level))
  for (part in parts) {
    frame <- list(main = effect_title(part))
    if (nrow(part) > most_labelled) {
      plot_ranked(part, NULL, c(frame, xlab = "Group, in order of its effect", ylab = label), ...)
    } else {
      part <- part[order(-part$estimate), ]
      plot_estimates(part, part$group, c(frame, xlab = label), ..., reference = 0)
    }
  }
  invisible(x)
}
