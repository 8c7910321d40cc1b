# Checks the arguments of bart() that describe the model and the run.

# Each setting's check, which gives it the type that the core expects. Its default is in bart(), and
# one that depends on the data stays NULL until `settle_defaults()`.
setting_checks <- alist(
  sigest = if (is_scalar_na(sigest)) sigest else check_number(sigest, 0, open = TRUE),
  sigdf = check_number(sigdf, 0.1, 1e15),
  sigquant = check_probability(sigquant),
  k = if (is_left_open(k)) k else check_number(k, 0.01, 1e6),
  power = if (is_left_open(power)) power else check_number(power, 0),
  base = if (is_left_open(base)) base else check_probability(base),
  binaryOffset = check_number(binaryOffset, -largest_probit_offset, largest_probit_offset),
  ntree = if (!is.null(ntree)) check_count(ntree, max = limits$trees),
  usequants = if (is_scalar_na(usequants)) usequants else check_flag(usequants),
  numcut = if (!is.null(numcut)) check_numcut(numcut),
  family = check_family(family),
  sparse = if (!is.null(sparse)) check_flag(sparse),
  factors = check_choice(factors, c("auto", "dummies", "subsets")),
  smooth = check_flag(smooth),
  linear = check_flag_or_names(linear, "linear"),
  variance = check_flag_or_names(variance, "variance"),
  monotone = check_monotone(monotone),
  nthread = check_threads(nthread)
)

# Whether a setting is left to its default, or to the sampler.
is_left_open <- function(value) is.null(value) || is_scalar_na(value)

# Those that say how to run and what to keep. `check_run()` takes the last four together.
run_checks <- alist(
  printevery = check_count(printevery),
  printcutoffs = check_count(printcutoffs, min = 0),
  verbose = check_flag(verbose),
  keeptrainfits = if (!is.null(keeptrainfits)) check_flag(keeptrainfits),
  keeptrees = check_flag(keeptrees),
  ndpost = ndpost,
  nskip = nskip,
  keepevery = keepevery,
  nchain = nchain
)

setting_names <- names(c(setting_checks, run_checks))

# Those that a family has only if it lists them.
optional_settings <- c(
  c("sigest", "sigdf", "sigquant", "binaryOffset"),
  c("smooth", "linear", "variance", "monotone")
)

# The defaults of bart(), with the named list `given` laid over them. A misspelt name could also
# have meant one of the caller's `other_names`.
merge_settings <- function(given, other_names = NULL) {
  unknown <- setdiff(names(given) %||% character(length(given)), setting_names)
  if (length(unknown) > 0) {
    abort_unknown_argument(unknown[[1]], c(setting_names, other_names))
  }
  if (anyDuplicated(names(given))) {
    abort("{.arg {names(given)[anyDuplicated(names(given))]}} is given more than once.")
  }
  settings <- given
  # A default can be an earlier setting.
  for (name in setdiff(setting_names, names(given))) {
    settings[name] <- list(eval(formals(bart.default)[[name]], settings))
  }
  settings[setting_names]
}

check_settings <- function(given) {
  settings <- lapply(c(setting_checks, run_checks), eval, list2env(given, parent = topenv()))
  run <- check_run(given$ndpost, given$nskip, given$keepevery, given$nchain)
  replace(settings, names(run), run)
}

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

check_family_settings <- function(settings, family) {
  others <- optional_settings[!optional_settings %in% find_family(family)$settings]
  is_default <- function(name) {
    default <- eval(formals(bart.default)[[name]], list(smooth = FALSE))
    identical(settings[[name]], default) ||
      (is_scalar_na(default) && is_scalar_na(settings[[name]]))
  }
  given <- others[!vapply(others, is_default, NA)]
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
  settings$nskip.grows <- is.null(settings[["nskip"]])
  nskip <- as.integer(min(max(round(sqrt(rows)) * 10, 100), 1000))
  # Jumps that all go one way add up, so their size must suit the rise in the data.
  settings$k <- settings[["k"]] %||% if (!is.null(settings[["monotone"]])) NA
  defaults <- c(
    smooth_defaults(settings, rows),
    find_family(family)$defaults,
    list(ntree = 200L, power = 2, base = 0.95, sparse = FALSE, nskip = nskip)
  )
  for (name in names(defaults)) {
    settings[[name]] <- settings[[name]] %||% defaults[[name]]
  }
  settings
}
