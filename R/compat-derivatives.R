# Notices that another package is taking a numerical derivative, which for a sum of trees is 0 or a
# jump. Neither package tells a model's methods, so the running calls are the only sign.

# slopes() runs comparisons().
refuse_slopes <- function() {
  comparison <- running_frame(marginaleffects::comparisons)$comparison
  if (is.character(comparison) && any(grepl("[de]y[de]x", comparison))) {
    abort(
      "A sum of trees is a step function, and has no slope to estimate.",
      i = "Use {.fn comparisons} for the effect of a change that you choose."
    )
  }
}

refuse_trends <- function() {
  if (!is.null(running_frame(emmeans::emtrends))) {
    abort(
      "A sum of trees is a step function, and has no trend to estimate.",
      i = "Compare two values with {.code pairs(emmeans(fit, ~x, at = list(x = c(0, 1))))}."
    )
  }
}

# Through a workflow or an mlr3 learner, marginaleffects reaches a fit only by predict(), and with
# the predictors alone. The rows that it compares are then a variable of its own.
check_wrapped_comparison <- function() {
  if (isNamespaceLoaded("marginaleffects")) {
    refuse_slopes()
    check_focal_values(as.data.frame(running_frame(marginaleffects::comparisons)$contrast_data$lo))
  }
}

# The environment of the latest running call of `fun`, or NULL.
running_frame <- function(fun) {
  is_fun <- function(frame) identical(sys.function(frame), fun)
  frame <- Find(is_fun, seq_len(sys.nframe()), right = TRUE)
  if (!is.null(frame)) sys.frame(frame)
}
