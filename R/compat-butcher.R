# Methods for bundle and butcher. Their own for the class "bart" assume a fit from dbarts.

#' @exportS3Method bundle::bundle
bundle.rustbart <- function(x, ...) {
  check_dots_empty(...)
  bundle::bundle_constr(
    object = x,
    situate = bundle::situate_constr(function(object) {
      loadNamespace("rustbart")
      object
    }),
    desc_class = "rustbart"
  )
}

# What butcher leaves in place of a call.
axed_call <- call("dummy_call")

#' @exportS3Method butcher::axe_call
axe_call.rustbart <- function(x, verbose = FALSE, ...) {
  axed <- axe_components(x, list(call = axed_call), verbose)
  structure(axed, butcher_disabled = union(attr(x, "butcher_disabled"), "update()"))
}

#' @exportS3Method butcher::axe_fitted
axe_fitted.rustbart <- function(x, verbose = FALSE, ...) {
  # Without the trees, these draws are all that the fit has.
  if (!x$settings$keeptrees) {
    return(x)
  }
  axe_components(x, list(yhat.train = NULL, yhat.test = NULL), verbose)
}

# Puts `replacements` in a fit, and marks it as butcher marks its own.
axe_components <- function(fit, replacements, verbose) {
  axed <- replace(fit, names(replacements), replacements)
  if (check_flag(verbose)) {
    released <- max(utils::object.size(fit) - utils::object.size(axed), 0)
    inform(paste0("Memory released: ", format_bytes(released), "."))
  }
  structure(axed, class = union("butchered_rustbart", class(fit)))
}
