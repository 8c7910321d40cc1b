# Reads group terms such as `(1 + t | a/b)`, with lme4's meaning.
#
# A term stands for some blocks. A block is a set of correlated `effects`, the left side of a
# formula, for each combination of its `factors`.

is_bar <- function(code) operator(code) %in% c("|", "||")

is_group_term <- function(code) operator(code) == "(" && is_bar(code[[2]])

# What other packages put round a bar, to give its effects a pattern of correlations.
covariance_patterns <- c(
  c("us", "diag", "homdiag", "cs", "homcs", "ar1", "hetar1", "toep"),
  c("ou", "exp", "gau", "mat", "rr", "propto")
)

# Refuses a bar that would otherwise be read as a logical "or".
check_bar <- function(code) {
  if (is_bar(code)) {
    abort(
      "The group term {.code {term_label(code)}} needs brackets of its own, as in {.code (1 | g)}."
    )
  }
  if (operator(code) %in% covariance_patterns && length(code) > 1 && is_bar(code[[2]])) {
    abort(
      "The group term {.code {term_label(code)}} asks for correlations that are not supported.",
      i = "Write {.code (t | g)} for correlated effects, or {.code (t || g)} for independent ones."
    )
  }
}

# Of the `terms` that `expand_terms()` gives, the group terms, as a named list of calls.
find_group_terms <- function(terms, linear) {
  found <- Filter(
    function(term) any(vapply(term, is_group_term, NA)),
    terms[grepl("|", names(terms), fixed = TRUE)]
  )
  if (linear && length(found) > 0) {
    abort(
      "The formula has the group term {.code {names(found)[[1]]}}, which linear models lack.",
      i = "{.fn bart} takes it."
    )
  }
  crossed <- Find(function(term) length(term) > 1, found)
  if (!is.null(crossed)) {
    abort(
      "The group term {.code {names(Filter(is_group_term, crossed))[[1]]}} is in an interaction.",
      i = "Join it to the other terms with {.code +}."
    )
  }
  lapply(found, `[[`, 1)
}

# The names that the right of any bar reads.
grouping_variables <- function(terms) {
  unlist(lapply(terms, function(term) all.vars(term[[2]][[3]])), use.names = FALSE)
}

# Evaluates `result`, and names the term in any error.
in_group_term <- function(label, result, advice = NULL) {
  withCallingHandlers(result, rustbart_error = function(error) {
    rlang::abort(
      c(
        cli::format_inline("The group term {.code {label}} cannot be used."),
        x = error$message,
        i = advice
      ),
      class = "rustbart_error",
      call = error$call
    )
  })
}

# The blocks of some group terms, each with the `label` of its term and the `name` of its grouping.
group_blocks <- function(terms) {
  of_term <- function(term, label) {
    in_group_term(label, {
      sides <- split_effects(term[[2]][[2]], operator(term[[2]]) == "||")
      lapply(expand_grouping(term[[2]][[3]]), function(factors) {
        name <- paste(names(factors), collapse = ":")
        lapply(sides, function(effects) {
          list(label = label, name = name, factors = factors, effects = effects)
        })
      })
    })
  }
  unlist(unlist(unname(Map(of_term, terms, names(terms))), FALSE), FALSE)
}

# A list of groupings, each a named list of its factors. As in lme4, `a/b` is `a` and `b:a`.
expand_grouping <- function(code) {
  if (operator(code) == "(") {
    return(expand_grouping(code[[2]]))
  }
  if (operator(code) %in% c(":", "/")) {
    left <- expand_grouping(code[[2]])
    right <- expand_grouping(code[[3]])
    if (operator(code) == "/") {
      return(c(left, lapply(right, function(inner) distinct(c(inner, left[[length(left)]])))))
    }
    if (length(left) == 1 && length(right) == 1) {
      return(list(distinct(c(left[[1]], right[[1]]))))
    }
  }
  unread <- c(":", "+", "-", "*", "^", "%in%", "|", "||")
  if (!is.language(code) || operator(code) %in% unread || identical(code, quote(.))) {
    abort(
      "{.code {term_label(code)}} is not a grouping.",
      i = "After the bar put a name, {.code a:b} or {.code a/b}. Give crossed groups a term each."
    )
  }
  list(stats::setNames(list(code), term_label(code)))
}

# The left side of a bar, or its terms one by one if they are `independent`.
split_effects <- function(code, independent) {
  terms <- if (!any(c(".", "|", "||", "offset") %in% all.names(code))) {
    try_quietly(effect_terms(code))
  }
  if (is.null(terms)) {
    abort(
      "Before the bar put {.code 1}, {.code 0} and named variables, not {.code {term_label(code)}}."
    )
  }
  intercept <- if (attr(terms, "intercept") == 1) list(1)
  slopes <- lapply(attr(terms, "term.labels"), function(label) call("+", 0, str2lang(label)))
  if (length(c(intercept, slopes)) == 0) {
    abort("It has neither an intercept nor a slope.")
  }
  if (independent) c(intercept, slopes) else list(code)
}

effect_terms <- function(code) stats::terms(stats::as.formula(call("~", code), baseenv()))

# "(Intercept)" if the effects have one, and the labels of their other terms.
effect_labels <- function(code) {
  terms <- effect_terms(code)
  c(if (attr(terms, "intercept") == 1) "(Intercept)", attr(terms, "term.labels"))
}

effect_inputs <- function(code) {
  inputs <- as.list(attr(effect_terms(code), "variables"))[-1]
  stats::setNames(inputs, vapply(inputs, term_label, ""))
}

# Adds group `terms` to the `training` data of a formula: as `recipe$groups`, with the variables
# that they read. `source` holds the `data`, `env` and `response` of the formula.
add_group_terms <- function(training, terms, source) {
  if (length(terms) == 0) {
    return(training)
  }
  learned <- lapply(group_blocks(terms), function(block) {
    in_group_term(block$label, learn_block(block, source, training$source))
  })
  variables <- do.call(c, c(list(training$variables), lapply(learned, `[[`, "variables")))
  training$variables <- new_frame(distinct(variables), nrow(training$x))
  training$recipe$groups <- list(terms = terms, blocks = lapply(learned, `[[`, "block"))
  training
}

# The `block` with its recipe and the coding of its slopes, and its `variables` in the rows used.
learn_block <- function(block, source, used) {
  slopes <- effect_inputs(block$effects)
  inputs <- list(predictors = distinct(c(block$factors, slopes)))
  learned <- learn_recipe(inputs, source$data, source$env, used$count, used$rows)
  check_predictors(learned$recipe, source$response)
  block$recipe <- stable_recipe(learned, source$env)
  block$coding <- Map(
    learn_coding,
    lapply(learned$values[names(slopes)], take_rows, used$rows),
    names(slopes)
  )
  variables <- take_rows(learned$variables, used$rows)
  columns <- effect_columns(block, variables)
  check_slopes(columns)
  block$contrasts <- attr(columns, "contrasts")
  block$columns <- colnames(columns)
  labels <- c("(Intercept)", attr(effect_terms(block$effects), "term.labels"))
  block$owners <- labels[attr(columns, "assign") + 1]
  list(block = block, variables = variables)
}

learn_coding <- function(values, name) {
  type <- column_type(if (is.matrix(values)) c(values) else values, name)
  levels <- if (is_factor_type(type)) {
    intersect(learn_levels(values, name), as.character(values))
  }
  if (length(levels) == 1) {
    abort("{.var {name}} is the same in every row, so it has no slope.")
  }
  list(type = type, levels = levels, unit = column_unit(values))
}

# The values of some of a block's `inputs` in the rows of `data`, in a data frame.
block_values <- function(block, inputs, data) {
  positions <- match(inputs, names(block$recipe$terms))
  variables <- new_variables(block$recipe, positions, data, "newdata")
  new_frame(
    replay_values(block$recipe, positions, unclass(variables), nrow(variables)),
    nrow(variables)
  )
}

# What a block's effects multiply in the rows of `data`, as model.matrix() gives it.
effect_columns <- function(block, data) {
  values <- block_values(block, union(names(block$factors), names(block$coding)), data)
  coded <- Map(code_slope, unclass(values)[names(block$coding)], block$coding, names(block$coding))
  terms <- effect_terms(block$effects)
  frame <- structure(new_frame(coded, nrow(values)), terms = terms)
  stats::model.matrix(terms, frame, block[["contrasts"]])
}

code_slope <- function(values, coding, name) {
  check_type(if (is.matrix(values)) c(values) else values, coding$type, name)
  if (!is.null(coding$levels)) {
    check_held_levels(unique(values), coding$levels, name)
    values <- factor(as.character(values), coding$levels, ordered = coding$type == "ordered")
  } else if (coding$type == "logical") {
    values <- as.logical(values)
  } else {
    values <- structure(
      as_double(values, coding$unit, name),
      dim = dim(values),
      dimnames = dimnames(values)
    )
  }
  values
}

check_slopes <- function(columns, names = colnames(columns)) {
  unusable <- colSums(!is.finite(columns))
  first <- match(TRUE, unusable > 0)
  if (!is.na(first)) {
    abort(paste(
      "A slope needs {.var {names[[first]]}},",
      "which is missing or infinite in {unusable[[first]]} row{?s}."
    ))
  }
}

# A recipe's `groups`, with what their functions learn from one fold's `variables` alone.
relearn_groups <- function(groups, variables) {
  if (!is.null(groups)) {
    groups$blocks <- lapply(groups$blocks, function(block) {
      relearned <- relearn_recipe(block$recipe, variables)
      block$recipe[names(relearned)] <- relearned
      block
    })
    replace(groups, "in_fold", TRUE)
  }
}
