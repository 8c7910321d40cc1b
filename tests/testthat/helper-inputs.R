# Prints the message of one of the package's own errors, for a snapshot. Anything else fails.
refusal <- function(code) {
  error <- tryCatch(code, rustbart_error = identity)
  stopifnot(inherits(error, "rustbart_error"))
  writeLines(conditionMessage(error))
}

# Prints the package's messages, which each version of testthat would label in its own way.
remarks <- function(code) {
  invisible(withCallingHandlers(code, rustbart_message = function(message) {
    writeLines(conditionMessage(message))
    invokeRestart("muffleMessage")
  }))
}

expect_refused <- function(code, text) {
  error <- testthat::expect_error(code, class = "rustbart_error")
  testthat::expect_match(conditionMessage(error), text, fixed = TRUE)
}

expect_same_draws <- function(fit, other) {
  testthat::expect_identical(fit$yhat.train, other$yhat.train)
  testthat::expect_identical(fit[["sigma"]], other[["sigma"]])
}

error_of <- function(estimate, truth) sqrt(mean((estimate - truth)^2))

# A response `y` that depends on the number `x` and the factor `soil`, and not on `z`.
field_data <- function(n = 60) {
  set.seed(2)
  data <- data.frame(
    x = runif(n),
    z = runif(n, 1, 2),
    soil = factor(rep_len(c("clay", "loam", "sand"), n))
  )
  data$y <- 4 * data$x + 3 * (data$soil == "loam") + rnorm(n, sd = 0.2)
  data
}

skip_without_sessions <- function() {
  testthat::skip_on_cran()
  testthat::skip_if_not_installed("callr")
}

in_new_session <- function(code, ..., env = character()) {
  skip_without_sessions()
  callr::r(code, list(...), env = c(callr::rcmd_safe_env(), env), timeout = 120)
}

on_null_device <- function(code) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  code
}
