# The groups of any rows, and which of their effects a question includes.

grouping_factors <- function(block, data) block_values(block, names(block$factors), data)

# One piece of text for each row's combination of `factors`, or NA if any is missing.
group_labels <- function(factors) {
  parts <- Map(label_text, factors, names(factors))
  if (length(parts) == 1) {
    return(parts[[1]])
  }
  # So that "a:b" with "c" is not "a" with "b:c".
  escaped <- lapply(unname(parts), gsub, pattern = "([:\\\\])", replacement = "\\\\\\1")
  replace(do.call(paste, c(escaped, sep = ":")), Reduce(`|`, lapply(parts, is.na)), NA)
}

# The same text for 100000, 100000L, "100000" and factor(1e5).
label_text <- function(values, name) {
  if (!is.atomic(values) || NCOL(values) != 1) {
    abort("{.var {name}} must be one column of labels, not {describe(values)}.")
  }
  distinct <- unique(values)
  text <- if (inherits(values, "POSIXct")) {
    format(distinct, "%Y-%m-%d %H:%M:%OS3", "UTC")
  } else {
    enc2utf8(as.character(distinct))
  }
  if (is.numeric(values)) {
    numbers <- as_double(distinct)
    if (any(abs(numbers) >= 2^53, na.rm = TRUE)) {
      abort("{.var {name}} has numbers too large to tell apart.", i = "Read them as text.")
    }
    rewritten <- which(numbers == round(numbers))
  } else {
    numbers <- suppressWarnings(as.double(replace(text, !grepl("e+", text, fixed = TRUE), NA)))
    rewritten <- which(as.character(numbers) == text)
  }
  text[rewritten] <- sprintf("%.0f", numbers[rewritten] + 0)
  replace(text, is.na(distinct), NA)[match(values, distinct)]
}

# For each grouping, the rows' codes and then the columns that its effects multiply.
group_columns <- function(model, variables, rows) {
  state <- group_state(model)
  columns <- lapply(seq_along(state$groupings), function(j) {
    grouping <- state$groupings[[j]]
    wanted <- state$wanted[[j]] %||% rep(TRUE, length(grouping$columns))
    z <- matrix(0, rows, 1 + length(wanted), dimnames = list(NULL, grouping_z_names(grouping, j)))
    z[, 1] <- NaN
    if (any(wanted)) {
      in_group_term(grouping$label, advice = "`re.form = NA` leaves the groups out.", {
        labels <- group_labels(grouping_factors(grouping$blocks[[1]], variables))
        z[, 1] <- code_groups(labels, grouping$labels, state$apart)
        for (block in unique(grouping$block[wanted])) {
          z[, 1 + which(grouping$block == block)] <- effect_columns(
            grouping$blocks[[block]],
            variables
          )
        }
      })
      z[, 1 + which(!wanted)] <- 0
    }
    z
  })
  do.call(cbind, columns)
}

# A new group is 0, which the core integrates over. New groups that are kept `apart` take the codes
# past the known ones, or negative codes below a random `seed`. A missing label is a group of one.
code_groups <- function(labels, known, apart) {
  codes <- match(labels, known, nomatch = 0)
  new <- which(codes == 0)
  if (!is.null(apart)) {
    numbers <- ifelse(is.na(labels[new]), seq_along(new), match(labels[new], labels[new]))
    codes[new] <- if (is.null(apart$seed)) {
      ifelse(numbers == 1, 0, length(known) + numbers)
    } else {
      -apart$seed - numbers
    }
  }
  codes
}

# Refuses new `rows` that lack a slope's variable, and counts the groups that the fit has not met.
# Those that are `empty` need neither. `data` holds the rows as the user does.
review_group_rows <- function(object, data, rows, count = TRUE) {
  groupings <- group_state(object)$groupings
  for (j in seq_along(groupings)) {
    filled <- !(rows$empty %||% logical(NROW(rows$z)))
    grouping <- groupings[[j]]
    z <- rows$z[, grouping_z_names(grouping, j), drop = FALSE]
    in_group_term(grouping$label, check_slopes(z[filled, -1, drop = FALSE], grouping$columns))
    is_new <- which((z[, 1] <= 0 | z[, 1] > length(grouping$labels)) & filled)
    if (count && length(is_new) > 0) {
      labels <- group_labels(grouping_factors(grouping$blocks[[1]], data))
      inform_new_groups(labels[is_new], grouping$name)
    }
  }
}

inform_new_groups <- function(labels, name) {
  new <- unique(labels[!is.na(labels)])
  inform(
    if (length(new) > 0) "{.var {name}} has {length(new)} new group{?s}: {.val {new}}.",
    if (anyNA(labels)) "{.var {name}} is missing in {sum(is.na(labels))} row{?s}.",
    i = "Those rows' effects are integrated over the population of groups."
  )
}

# The fit, set to answer with the effects that `re.form` names.
choose_effects <- function(fit, re.form) {
  if (is.null(re.form)) {
    return(fit)
  }
  groupings <- group_state(fit)$groupings
  wanted <- read_re_form(re.form, groupings)
  for (j in seq_along(groupings)) {
    fit$z[, grouping_z_names(groupings[[j]], j)[-1][!wanted[[j]]]] <- 0
  }
  if (length(groupings) > 0) {
    fit$term.state$groups$wanted <- wanted
    fit["yhat.train"] <- list(NULL)
  }
  fit
}

# The fit, set to give each new group effects of its own: fixed ones, or else `random` ones.
separate_new_groups <- function(fit, random = FALSE) {
  if (!is.null(group_state(fit))) {
    fit$term.state$groups$apart <- list(seed = if (random) 2^20 * draw_seed()[[1]])
  }
  fit
}

# For each grouping, which of its effects are wanted.
read_re_form <- function(re.form, groupings) {
  wanted <- lapply(groupings, function(grouping) logical(length(grouping$columns)))
  if (is_scalar_na(re.form)) {
    return(wanted)
  }
  terms <- if (inherits(re.form, "formula") && length(re.form) == 2) {
    read_terms(re.form[[2]], character())
  }
  if (is.null(terms) || length(c(terms$predictors, terms$offsets)) > 0) {
    abort(
      "{.arg re.form} must be {.code NULL}, {.code NA} or group terms such as {.code ~ (1 | g)}."
    )
  }
  for (block in group_blocks(terms$groups)) {
    same <- function(grouping) setequal(names(grouping$blocks[[1]]$factors), names(block$factors))
    j <- Position(same, groupings)
    effects <- effect_labels(block$effects)
    if (is.na(j) || !all(effects %in% groupings[[j]]$owners)) {
      abort("{.arg re.form} has {.code {block$label}}, which is not part of the model.")
    }
    wanted[[j]] <- wanted[[j]] | groupings[[j]]$owners %in% effects
  }
  wanted
}

# Whether a group term reads any of the variables `held`.
moves_groups <- function(fit, held) {
  any(held %in% unlist(lapply(fit$recipe$groups$blocks, function(block) block$recipe$reads)))
}

# The `z` of `rows` under one `setting`, which may name a group that is mistyped.
held_group_columns <- function(fit, rows, setting) {
  z <- rows$z
  if (moves_groups(fit, names(setting))) {
    variables <- held_variables(rows, setting)
    moved <- group_columns(fit, variables, nrow(z))
    z[, colnames(moved)] <- moved
    named <- any(names(setting) %in% grouping_variables(fit$recipe$groups$terms))
    review_group_rows(fit, variables, list(z = z), count = named)
  }
  z
}

# The variables of a fit's group terms, as model.frame() shows them.
group_frame <- function(fit) {
  values <- lapply(fit$recipe$groups$blocks, function(block) {
    block_values(block, names(block$recipe$terms), fit$x.train)
  })
  distinct(do.call(c, values))
}
