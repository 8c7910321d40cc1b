# `field_data()` with all that can put rows out of line: missing responses in rows 2 and 7, a
# missing predictor in row 3 and a zero weight in row 5. `wet` is a binary response.
awkward_data <- function() {
  data <- field_data(40) # nolint: object_usage_linter.
  data$w <- replace(runif(40, 0.5, 4), 5, 0)
  data$shift <- runif(40, -1, 1)
  data$wet <- factor(ifelse(data$y + rnorm(40) > 3, "yes", "no"))
  data$y <- data$y + data$shift
  data[c(2, 7), c("y", "wet")] <- NA
  data$x[[3]] <- NA
  data
}

awkward_fit <- function(...) {
  data <- awkward_data()
  # nolint next: object_usage_linter.
  quick_bart(y ~ x + soil + offset(shift), data, weights = data$w, na.action = na.exclude, ...)
}

quick_linear <- function(model, ...) {
  set.seed(1)
  model(..., ndpost = 200, nskip = 50, verbose = FALSE)
}
