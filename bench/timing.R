# What the benchmarks share. Run them from the package's folder, with rustbart installed.
source("tests/testthat/helper-data.R")

# The median seconds of a call, repeated for about `budget` seconds and at most `most` times.
seconds <- function(call, budget = 1, most = 25) {
  call <- substitute(call)
  frame <- parent.frame()
  times <- numeric()
  while (sum(times) < budget && length(times) < most) {
    gc(full = FALSE)
    started <- Sys.time()
    eval(call, frame)
    times <- c(times, as.numeric(Sys.time() - started, units = "secs"))
  }
  median(times)
}

# The seconds of each function, as turns by functions. By taking turns, all meet the same changes in
# the machine's speed.
in_turns <- function(calls, budget = 4, least = 3, most = 5) {
  started <- Sys.time()
  times <- NULL
  has_time <- function() difftime(Sys.time(), started, units = "secs") < budget
  while (NROW(times) < least || (has_time() && NROW(times) < most)) {
    times <- rbind(times, vapply(calls, function(call) seconds(call(), budget = 0.2), 0))
  }
  times
}

rmse <- function(predicted, truth) sqrt(mean((predicted - truth)^2))
