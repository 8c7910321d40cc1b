# The losses that cross-validation scores a family by.
#
# `requests(test)` lists what to ask the core about the held-out rows, and `score(answers, test,
# level)` gives each row's `loss` and `weight`, and whether it is `covered`. `report(mean, test)`
# turns a mean loss into the figure to show.

# Minus the log of the predictive density. Rows are not `weighted` if their density has the weight.
log_loss <- function(weighted = TRUE) {
  list(
    name = "Log loss",
    requests = function(test) list(list(quantity = "log_density", output = "log_means")),
    score = function(answers, test, level) {
      # A probability that has rounded to zero must not make the loss infinite.
      loss <- -pmax(answers[[1]], log(.Machine$double.xmin))
      list(
        loss = loss,
        weight = (if (weighted) test$weights) %||% rep(1, length(loss)),
        covered = NA
      )
    },
    report = function(mean, test) mean
  )
}

# In units of `test$spread` no square overflows, whatever the user's are.
squared_loss <- function() {
  list(
    name = "Root mean squared error",
    requests = function(test) {
      list(list(quantity = "mean", output = "means"), list(quantity = "cdf", output = "means"))
    },
    score = function(answers, test, level) {
      list(
        loss = ((test$y - answers[[1]]) / test$spread)^2,
        weight = row_repeats(test),
        covered = abs(answers[[2]] - 0.5) <= level / 2
      )
    },
    report = function(mean, test) test$spread * sqrt(mean)
  )
}

# Log loss, since one wild response would decide a squared error, with the coverage of regression.
robust_loss <- function() {
  density <- log_loss(weighted = FALSE)
  squared <- squared_loss()
  own <- list(
    requests = function(test) c(density$requests(test), squared$requests(test)[2]),
    score = function(answers, test, level) {
      covered <- squared$score(answers, test, level)["covered"]
      replace(density$score(answers, test, level), "covered", covered)
    }
  )
  replace(density, names(own), own)
}
