# What scripts for the BART package and dbarts write, and what to write here. The errors and the
# vignette on moving are both built from these tables.

# Rows for some `names` of the package `from`: our argument, if any, and a `note` on the difference
# or on why there is none.
foreign <- function(from, names, ours = NA, note = NA) {
  data.frame(name = names, from = from, ours = ours, note = note)
}

bart_package_arguments <- rbind(
  foreign(
    "BART",
    c("type", "ntype"),
    "family",
    'Its "wbart", "pbart" and "lbart" are "gaussian", "probit" and "logit".'
  ),
  foreign("BART", "w", "weights", "`w` is a standard deviation, so write `weights = 1 / w^2`."),
  foreign("BART", "mc.cores", "nthread", "Threads change no result; `nchain` sets the chains."),
  foreign("BART", "sigmaf", "k", "For regression, write `k = diff(range(y)) / (2 * sigmaf)`."),
  foreign("BART", "tau.num", "k", "For probit, write `k = 3 * k / tau.num`."),
  foreign("BART", "tau.interval", "k", "It alone sets the spread of the prior on f."),
  foreign("BART", "lambda", "sigest", "With `sigquant`, it places the prior on sigma."),
  foreign("BART", "fmean", note = "The prior on f is centred on the middle of the range of y."),
  foreign(
    "BART",
    c("theta", "omega", "a", "b", "rho", "augment"),
    note = "`sparse = TRUE` learns its own concentration, and has no settings."
  ),
  foreign(
    "BART",
    c("xinfo", "cont"),
    note = "Cuts are made from the data, by `numcut` and `usequants`."
  ),
  foreign("BART", "rm.const", note = "A constant column is kept, and is never split."),
  foreign("BART", "transposed", note = "Observations are always rows, so use `t()` first."),
  foreign("BART", "nkeeptrain", "keeptrainfits", "It keeps every draw or none."),
  foreign("BART", "nkeeptreedraws", "keeptrees", "It keeps every draw or none."),
  foreign(
    "BART",
    c("nkeeptest", "nkeeptestmean"),
    note = "Test rows get every draw. For means alone, leave them out and call `predict()`."
  ),
  foreign(
    "BART",
    c("hostname", "nice", "openmp"),
    note = "Chains run on threads of this R process, so leave it out."
  )
)

dbarts_arguments <- rbind(
  foreign("dbarts", "test", "x.test"),
  foreign("dbarts", "n.trees", "ntree"),
  foreign("dbarts", "n.burn", "nskip"),
  foreign("dbarts", "n.samples", "ndpost", "That many draws are kept in all, not from each chain."),
  foreign("dbarts", "n.thin", "keepevery"),
  foreign("dbarts", "n.chains", "nchain"),
  foreign("dbarts", "n.threads", "nthread"),
  foreign("dbarts", "n.cuts", "numcut"),
  foreign("dbarts", "useQuantiles", "usequants"),
  foreign("dbarts", "keepTrainingFits", "keeptrainfits"),
  foreign("dbarts", "keepTrees", "keeptrees"),
  foreign("dbarts", "printEvery", "printevery"),
  foreign("dbarts", "printCutoffs", "printcutoffs"),
  foreign("dbarts", "sigma", "sigest"),
  foreign("dbarts", "tree.prior", "power", "`base` is its other half."),
  foreign("dbarts", "node.prior", "k", "Write `k = NA` to learn it."),
  foreign("dbarts", "resid.prior", "sigdf", "`sigquant` is its other half."),
  foreign("dbarts", "control", note = "Give its settings as arguments, such as `ntree`."),
  foreign(
    "dbarts",
    c("splitprobs", "split.probs"),
    note = "Variables are equally likely to split, unless `sparse = TRUE` learns their shares."
  ),
  foreign(
    "dbarts",
    c("proposalprobs", "proposal.probs"),
    note = "The mix of moves is fixed. It would not change the posterior."
  ),
  foreign(
    "dbarts",
    c("combinechains", "combineChains"),
    note = "Chains are always stacked, and `fit$chain` gives the chain of each draw."
  ),
  foreign(
    "dbarts",
    c("keepcall", "keepCall"),
    note = "The call is always kept. `butcher::axe_call()` removes it."
  ),
  foreign(
    "dbarts",
    c("sampleronly", "samplerOnly", "keepsampler", "keepSampler"),
    note = "`predict()` and `bart_extend()` need no sampler. To step one, use `bart_sampler()`."
  )
)

foreign_arguments <- rbind(
  bart_package_arguments,
  dbarts_arguments,
  foreign("both", "seed", note = "Call `set.seed()` first.")
)

# What to say of a foreign argument that reached a function whose arguments are `known`, or NULL.
# Some of the names, such as `a`, are foreign only to a function that fits trees.
foreign_hint <- function(name, known) {
  row <- foreign_arguments[match(name, foreign_arguments$name), ]
  anywhere <- c("seed", "openmp", "combineChains", "combinechains")
  fits_trees <- "ntree" %in% known
  applies <- if (is.na(row$ours)) {
    !is.na(row$name) && (fits_trees || name %in% anywhere)
  } else {
    row$ours %in% known
  }
  if (applies) {
    meant <- if (!is.na(row$ours)) sprintf("Did you mean `%s`?", row$ours)
    paste(c(meant, if (!is.na(row$note)) row$note), collapse = " ")
  }
}

# dbarts' values of `type`, all of which give draws.
foreign_types <- c(
  ev = "predict(fit, x, draws = TRUE)",
  bart = 'predict(fit, x, type = "link", draws = TRUE)',
  ppd = "rstantools::posterior_predict(fit, x)"
)

refuse_foreign_type <- function(type) {
  if (is.character(type) && length(type) == 1 && type %in% names(foreign_types)) {
    abort(
      "{.code type = \"{type}\"} is dbarts' spelling.",
      i = "For those draws, write {.code {foreign_types[[type]]}}."
    )
  }
}

# dbarts takes the test rows third, where a formula method has `subset`.
refuse_test_rows <- function(subset) {
  if (is.data.frame(subset) || NCOL(subset) > 1) {
    abort(
      "{.arg subset}, the third argument after a formula, must be a vector and not a table.",
      i = "Give test rows by name, as in {.code bart(y ~ ., train, x.test = test)}."
    )
  }
}

# What bart() checks before R matches its arguments, which it cannot do for a name such as `b`.
refuse_foreign_call <- function(...) {
  name <- ...names()[...names() %in% foreign_arguments$name]
  if (length(name) > 0) {
    abort_unknown_argument(name[[1]], names(formals(bart.default)))
  }
  k <- substitute(list(...))[["k"]]
  if (is.call(k) && identical(k[[1]], quote(chi))) {
    abort("{.fn chi} is dbarts' prior on {.arg k}.", i = "To learn k, write {.code k = NA}.")
  }
}
