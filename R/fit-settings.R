# Checks the arguments of bart() that describe the model and the run.

setting_names <- c(
  "sigest",
  "sigdf",
  "sigquant",
  "k",
  "power",
  "base",
  "binaryOffset",
  "ntree",
  "ndpost",
  "nskip",
  "printevery",
  "keepevery",
  "keeptrainfits",
  "usequants",
  "numcut",
  "printcutoffs",
  "verbose",
  "nchain",
  "nthread",
  "family",
  "sparse",
  "keeptrees",
  "factors"
)

# The defaults of bart(), with the named list `given` laid over them. A misspelt name could also
# have meant one of the caller's `other_names`.
merge_settings <- function(given, other_names = NULL) {
  for (name in setdiff(names(given) %||% character(length(given)), setting_names)) {
    abort_unknown_argument(name, c(setting_names, other_names))
  }
  if (anyDuplicated(names(given))) {
    abort("{.arg {names(given)[anyDuplicated(names(given))]}} is given more than once.")
  }
  settings <- lapply(formals(bart.default)[setting_names], eval)
  settings[names(given)] <- given
  settings
}

# Defaults that depend on the data stay NULL, for `settle_defaults()`.
check_settings <- function(given) {
  check <- function(name, checker, ..., unless = function(value) FALSE) {
    if (unless(given[[name]])) given[[name]] else checker(given[[name]], ..., name = name)
  }
  settings <- list(
    sigest = check("sigest", check_number, 0, open = TRUE, unless = is_scalar_na),
    sigdf = check("sigdf", check_number, 0.1, 1e15),
    sigquant = check("sigquant", check_probability),
    k = check("k", check_number, 0.01, 1e6, unless = function(k) is.null(k) || is_scalar_na(k)),
    power = check("power", check_number, 0),
    base = check("base", check_probability),
    binaryOffset = check(
      "binaryOffset",
      check_number,
      -largest_probit_offset,
      largest_probit_offset
    ),
    ntree = check("ntree", check_count, max = limits$trees),
    printevery = check("printevery", check_count),
    keeptrainfits = check("keeptrainfits", check_flag, unless = is.null),
    usequants = check("usequants", check_flag, unless = is_scalar_na),
    numcut = if (!is.null(given$numcut)) check_numcut(given$numcut),
    printcutoffs = check("printcutoffs", check_count, min = 0),
    verbose = check("verbose", check_flag),
    nthread = check_threads(given$nthread),
    family = check("family", check_choice, c("auto", "gaussian", "probit")),
    sparse = check("sparse", check_flag),
    keeptrees = check("keeptrees", check_flag),
    factors = check("factors", check_choice, c("auto", "dummies", "subsets"))
  )
  c(settings, check_run(given$ndpost, given$nskip, given$keepevery, given$nchain))
}

# Beyond this, a probability is 0 or 1 to every digit that a double holds.
largest_probit_offset <- 40

# The length of a run, for any model.
check_run <- function(ndpost, nskip, keepevery, nchain) {
  ndpost <- check_count(ndpost, max = limits$sweeps)
  keepevery <- check_count(keepevery)
  draws <- ndpost %/% keepevery
  if (draws < 1) {
    abort(
      paste(
        "{.arg keepevery} ({keepevery}) is larger than {.arg ndpost} ({ndpost}),",
        "so no draw would be kept."
      )
    )
  }
  if (draws > limits$draws) {
    abort(
      paste(
        "{.arg ndpost} asks for {format_count(draws)} draws;",
        "the limit is {format_count(limits$draws)}."
      ),
      i = "Raise {.arg keepevery} to run as long and keep fewer."
    )
  }
  list(
    ndpost = ndpost,
    nskip = if (!is.null(nskip)) check_count(nskip, min = 0, max = limits$sweeps),
    keepevery = keepevery,
    nchain = min(check_count(nchain, max = limits$chains), draws),
    draws = draws
  )
}

check_numcut <- function(numcut) {
  if (!is.numeric(numcut) || length(numcut) == 0) {
    abort("{.arg numcut} must be one number, or one for each column, not {describe(numcut)}.")
  }
  for (count in unique(numcut)) {
    check_count(count, max = limits$cuts, name = "numcut")
  }
  stats::setNames(as.integer(numcut), names(numcut))
}

# Unnamed numbers follow the user's own columns where both lengths agree.
numcut_by_column <- function(numcut, encoding) {
  if (length(numcut) > 1 && !is.null(names(numcut))) {
    by_column <- all(encoding$columns %in% names(numcut))
    wanted <- if (by_column) encoding$columns else encoding$names[encoding$variable]
    return(unname(numcut[match_names(names(numcut), wanted, "numcut")]))
  }
  if (length(numcut) == length(encoding$names)) {
    return(numcut[encoding$variable])
  }
  if (length(numcut) %in% c(1, length(encoding$columns))) {
    return(rep_len(numcut, length(encoding$columns)))
  }
  # makeind() gives dummies to ordered and many-level factors too. They lie after the numbers.
  counts <- lengths(encoding$levels)
  widths <- count_dummies(counts)
  order <- order(counts > 0)
  if (length(numcut) != sum(widths)) {
    abort(
      paste(
        "{.arg numcut} has {length(numcut)} values,",
        "but it needs {.or {unique(c(1, length(counts), sum(widths)))}}."
      )
    )
  }
  by_variable <- numcut[match(seq_along(counts), rep(order, widths[order]))]
  as.integer(ifelse(counts > 0, pmin(counts, limits$cuts), by_variable))[encoding$variable]
}

# The most cuts in each column of a fit to `rows` rows.
column_cuts <- function(settings, encoding, rows) {
  default <- if (is.na(settings$usequants)) min(max(round(sqrt(rows)), 100), 500) else 100
  numcut_by_column(settings$numcut %||% as.integer(default), encoding)
}

# The settings that only one family reads.
family_settings <- list(gaussian = c("sigest", "sigdf", "sigquant"), probit = "binaryOffset")

check_family_settings <- function(settings, family) {
  others <- unlist(family_settings[names(family_settings) != family], use.names = FALSE)
  defaults <- formals(bart.default)
  given <- Filter(function(name) !settings[[name]] %in% defaults[[name]], others)
  if (length(given) > 0) {
    abort(
      "{.arg {given}} {?has/have} no part in a model of family {.val {family}}.",
      i = "Leave {cli::qty(length(given))}{?it/them} out, or choose another {.arg family}."
    )
  }
}

settle_defaults <- function(settings, family, rows) {
  check_family_settings(settings, family)
  settings$family <- family
  settings$k <- settings$k %||% if (family == "probit") NA else 2
  settings$nskip <- settings$nskip %||% as.integer(min(max(round(sqrt(rows)) * 10, 100), 1000))
  settings
}
