# The user's variables: how they relate to a fit's predictors, and the values they can be held at.
#
# In a formula fit, one variable can feed several predictors and one predictor can read several
# variables. A column of a matrix in the formula counts as a variable of its own.

# For each predictor, the names of the variables that it is made from.
predictor_sources <- function(fit) {
  predictors <- fit$encoding$names
  if (is.null(fit$recipe)) {
    return(as.list(predictors))
  }
  reads <- fit$recipe$reads[fit$recipe$origin]
  read <- unlist(reads, use.names = FALSE)
  known <- read %in% formula_variables(fit)
  sources <- split(
    read[known],
    factor(rep(seq_along(reads), lengths(reads))[known], seq_along(reads))
  )
  unname(replace(sources, lengths(sources) == 0, predictors[lengths(sources) == 0]))
}

# The plain vectors that a formula reads.
formula_variables <- function(fit) {
  if (!is.null(fit$recipe)) names(fit$x.train)[lengths(lapply(fit$x.train, dim)) < 2]
}

# The variables behind the predictors, in the order of the data or the formula.
model_variables <- function(fit) {
  unique(unlist(predictor_sources(fit)))
}

# The variable that a split on each encoded column counts for. A predictor made from several
# variables goes by its own name.
column_variables <- function(fit) {
  sources <- predictor_sources(fit)
  single <- lengths(sources) == 1
  names <- replace(fit$encoding$names, single, unlist(sources[single]))
  factor(names, unique(names))[fit$encoding$variable]
}

# The training values of one variable.
variable_values <- function(fit, name) {
  values <- if (!is.null(fit$recipe)) fit$x.train[[name]]
  if (is.null(values) || length(dim(values)) == 2) {
    values <- predictor_column(training_rows(fit)$x, match(name, fit$encoding$names))
  }
  if (is.null(fit$weights)) values else values[weighted_rows(fit)]
}

check_variables <- function(names, fit, argument) {
  known <- union(model_variables(fit), formula_variables(fit))
  if (!all(names %in% known)) {
    name <- setdiff(names, known)[[1]]
    meant <- nearest(paste(name), known)
    abort(
      "{.arg {argument}} names {.var {name}}, which is not a variable of the model.",
      i = if (length(meant) > 0) "Did you mean {.var {meant}}?"
    )
  }
  names
}

# A named list of values for some variables, each in the type of its training values.
check_values <- function(values, fit, argument = deparse(substitute(values))) {
  if (!is.list(values) || length(values) == 0 || !all(nzchar(names(values) %||% ""))) {
    abort(
      "{.arg {argument}} must be a named list of values, not {describe(values)}.",
      i = "Write it as {.code list(variable = c(0, 1))}."
    )
  }
  names <- check_variables(names(values), fit, argument)
  if (anyDuplicated(names)) {
    abort("{.arg {argument}} names {.var {names[anyDuplicated(names)]}} more than once.")
  }
  cast <- function(values, name) {
    if (has_functions(values)) cast_functions(values, name, fit) else cast_values(values, name, fit)
  }
  Map(cast, values, names(values))
}

cast_values <- function(values, name, fit) {
  values <- plain_column(values)
  if (length(values) == 0 || !is.atomic(values)) {
    abort("The values for {.var {name}} must be a vector of at least one, not {describe(values)}.")
  }
  values <- unname(if (is.array(values)) c(values) else values)
  training <- variable_values(fit, name)
  if (all(is.na(values))) {
    return(training[rep(NA_integer_, length(values))])
  }
  if (is.factor(training)) {
    check_held_levels(values, levels(training), name)
    return(factor(as.character(values), levels(training), ordered = is.ordered(training)))
  }
  if (is.character(training)) {
    return(as.character(values))
  }
  # A logical matrix is matched to numbers, and the reverse, as in predict().
  if (!(is.matrix(fit$x.train) && is.logical(values))) {
    check_type(values, column_type(training, name), name)
  }
  if (is.logical(training)) as.logical(values) else check_unit(values, column_unit(training), name)
}

check_held_levels <- function(values, levels, name) {
  unknown <- setdiff(as.character(values), c(levels, NA))
  if (length(unknown) > 0) {
    abort(
      "{.var {name}} has no level {.val {unknown[[1]]}}.",
      i = "The known levels are {.val {levels}}."
    )
  }
}

# A data frame of every combination of `values`, in which the first variable changes fastest.
cross_values <- function(values, draws) {
  count <- prod(lengths(values))
  check_memory(
    24 * count * draws,
    "Keeping the draws at {format_count(count)} combinations",
    "Give fewer variables or values."
  )
  positions <- arrayInd(seq_len(count), lengths(values))
  new_frame(Map(function(each, j) each[positions[, j]], values, seq_along(values)), count)
}
