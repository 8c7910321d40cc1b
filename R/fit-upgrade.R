# Brings a fit that an earlier release saved to the current format.

upgrade_fit <- function(object) {
  if (object$format < 2) {
    object$format <- 2L
  }
  object
}
