# The components that a fit stores, and the checks made before any of them is read.

# The layout of a fit. Raise it with any change that an older release could misread.
fit_format <- 2L

# What any model's fit keeps of its training data. data.table changes vectors in place, so those
# that may still be the user's are copied.
training_components <- function(training, response, encoding) {
  x <- training$x
  fit <- list(
    y = own_copy(response$y),
    family = response$family,
    classes = response$classes,
    outcome = response$about,
    x.train = training$variables %||% if (is.matrix(x)) x else own_copy(x),
    weights = training$weights,
    offset = training$offset,
    na.action = training$na.action,
    units = training$units,
    row.names = if (is.character(training$row.names)) c(training$row.names) else training$row.names,
    encoding = unserialize(serialize(encoding, NULL, xdr = FALSE)),
    recipe = training$recipe,
    format = fit_format
  )
  c(fit, list(coverage = describe_coverage(fit), digest = digest_rows(fit)))
}

# Sums that change with the values or order of the response, weights or offset. Unlike a hash, they
# can be compared after a way of saving has rounded the last digit.
digest_rows <- function(fit) {
  digest <- function(values) sum(abs(as.double(values)) * seq_along(values), na.rm = TRUE)
  vapply(list(fit[["y"]], fit[["weights"]], fit[["offset"]]), digest, 0)
}

# A fit of format 1 has no digest.
check_unedited_rows <- function(fit) {
  digest <- digest_rows(fit)
  if (any(abs(fit[["digest"]] - digest) > 1e-9 * abs(digest), na.rm = TRUE)) {
    abort(
      "The fit has been edited: its response, weights or offset are not those of its draws.",
      i = "Extend the fit as it was, or fit the model again."
    )
  }
}

# Components that are left out stay as a named NULL, or `$` would match a longer name.
new_fit <- function(model, call) {
  fits <- c("yhat.train", "yhat.train.mean", "yhat.test", "yhat.test.mean")
  empty <- c(fits, "varcount", "k", "parameters", "chain", "chains", "trees", "test", "means")
  fit <- c(list(call = call), stats::setNames(vector("list", length(empty)), empty), model)
  structure(fit, class = c("rustbart", "bart"))
}

check_fit <- function(fit, name = "fit") {
  if (inherits(fit, "rustbart_effect_forest")) {
    fit <- fit$fit
  }
  if (!inherits(fit, "rustbart")) {
    abort(
      "{.arg {name}} must be a fit from {.fn rustbart::bart}, not {describe(fit)}.",
      i = if (inherits(fit, "bart_cv")) "Use its component {.field fit}."
    )
  }
  open_fit(fit)
}

# Any model's fit, checked and in the current format. Every verb starts here.
open_fit <- function(object) {
  check_format(object)
  if (object$format < fit_format) {
    object <- upgrade_fit(object)
  }
  check_draws(object)
  object
}

# Refuses a fit whose components no longer describe the same draws. Users can edit them, and the
# checksum covers only the trees.
check_draws <- function(object) {
  chain <- object[["chain"]]
  sigma <- object[["sigma"]]
  draws <- NROW(object[["varcount"]] %||% chain)
  chain_intact <- is.integer(chain) && length(chain) == draws && !anyNA(chain)
  sigma_intact <- is.double(sigma) && length(sigma) == draws && all(is.finite(sigma) & sigma > 0)
  if (!chain_intact || (!sigma_intact && "sigma" %in% colnames(object[["parameters"]]))) {
    abort(
      "The fit has been edited: its {.field sigma} or {.field chain} no longer matches its draws.",
      i = "Fit the model again, and thin or trim a copy of the draws instead."
    )
  }
}

check_format <- function(object) {
  if (!is_number(object[["format"]])) {
    abort_damaged()
  }
  if (object$format > fit_format) {
    abort(
      paste(
        "This fit has format {object$format},",
        "and this version of rustbart reads up to format {fit_format}."
      ),
      i = "Update rustbart."
    )
  }
}

# The trees of a fit, for the core.
stored_trees <- function(object) {
  check_format(object)
  if (is.null(object[["trees"]]) && isFALSE(object$settings$keeptrees)) {
    abort(
      "This needs the trees, which the fit did not keep.",
      i = "Fit again with {.code keeptrees = TRUE}."
    )
  }
  if (!is.list(object[["trees"]])) {
    abort_damaged()
  }
  object[["trees"]]
}

# The positions of the terms of one `kind` among those of the stored `trees`.
term_positions <- function(trees, kind) which(vapply(trees$terms, `[[`, "", "name") == kind)

# Numbers that the stored trees hold as bytes, so that they keep every digit.
read_doubles <- function(bytes) readBin(bytes, "double", length(bytes))

abort_damaged <- function() {
  abort(
    "The fit has been damaged or edited, so its trees cannot be trusted.",
    i = "Fit the model again."
  )
}
