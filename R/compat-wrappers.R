# What the learners for SuperLearner, caret, mlr3 and mice have in common.

# Fits `y`, a factor for classification, with the arguments of bart() in `settings`. Numbers are
# always Gaussian, so that every resample has the same model.
fit_learner <- function(x, y, weights = NULL, settings = list()) {
  weights <- check_weights(weights, length(y))
  # These packages pass ones for no weights, and mean only their ratios.
  if (length(unique(weights)) == 1 && weights[[1]] > 0) {
    weights <- NULL
  }
  defaults <- list(
    family = if (is.factor(y)) "auto" else "gaussian",
    keeptrainfits = FALSE,
    verbose = FALSE
  )
  # As names, the data stay out of the fit's call.
  data <- alist(x.train = x, y.train = y, weights = weights)
  do.call("bart", c(data, defaults[setdiff(names(defaults), names(settings))], settings))
}

# A resample can lack a level that the held-out rows have.
predict_learner <- function(fit, newdata, ...) {
  stats::predict(
    fit,
    newdata,
    ...,
    new.levels = "missing",
    nthread = fit$settings$nthread,
    verbose = FALSE
  )
}

# A named vector, largest first. A linear model's is each slope's distance from zero in posterior
# standard deviations, with the slopes' signs as an attribute.
importance_scores <- function(fit) {
  if (inherits(fit, "rustbart_linear")) {
    scores <- (stats::coef(fit) / sqrt(diag(stats::vcov(fit))))[-1]
    scores <- scores[order(-abs(scores))]
    return(structure(abs(scores), signs = unname(sign(scores))))
  }
  table <- bart_importance(fit)
  stats::setNames(table$estimate, table$variable)
}
