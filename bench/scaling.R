# How time and memory grow with ten times the rows, columns, trees or draws, and the peak memory of
# two large jobs. Each measurement has its own process. Reads /proc, so it needs Linux.
# Usage: Rscript bench/scaling.R growth | factors | peaks

# Seconds and added peak megabytes of one step, which gets the fit from `file` or saves it there.
run_step <- function(step, file, n, p, new_rows, ...) {
  source("bench/timing.R")
  megabytes <- function(field) {
    as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1000
  }
  set.seed(1)
  data <- if (step == "fit") friedman(n, p)
  new <- if (step == "predict") friedman(new_rows, p)$x
  rustbart::bart(1:9, 1:9, ndpost = 4)
  fit <- if (step != "fit") readRDS(file)
  call <- switch(
    step,
    fit = function() fit <<- rustbart::bart(data$x, data$y, verbose = FALSE, ...),
    predict = function() predict(fit, new, interval = "credible", verbose = FALSE),
    dependence = function() rustbart::pdbart(fit, pl = FALSE)
  )
  gc()
  cat("5", file = "/proc/self/clear_refs")
  before <- megabytes("VmRSS")
  first <- seconds(call(), most = 1)
  peak <- megabytes("VmHWM")
  if (step == "fit") {
    saveRDS(fit, file, compress = FALSE)
  }
  # A reading below 1 MB is the allocator's noise.
  c(s = if (first < 3) seconds(call(), 3) else first, added = max(peak - before, 1), peak = peak)
}

# Each step has a new R process. In a shared one it would reuse the pages that earlier steps had
# freed, and seem to add almost nothing.
measure <- function(steps, n = 5000, p = 10, new_rows = n, ...) {
  file <- tempfile()
  on.exit(unlink(file))
  run <- function(step) callr::r(run_step, list(step, file, n, p, new_rows, ...))
  unlist(sapply(steps, run, simplify = FALSE))
}

growth <- function() {
  base <- list(
    steps = c("fit", "predict", "dependence"),
    n = 10000,
    p = 10,
    ntree = 200,
    ndpost = 500,
    nskip = 200,
    nchain = 1,
    nthread = 1
  )
  small <- do.call(measure, base)
  larger <- sapply(c("n", "p", "ntree", "ndpost"), function(name) {
    do.call(measure, replace(base, name, 10 * base[[name]]))
  })
  print(round(cbind(base = small, larger / small)[!grepl("peak", names(small)), ], 2))
}

# Seconds of a default fit to 100 rows of three-level factors, three times at each width.
factors <- function() {
  fit_once <- function(columns) {
    set.seed(1)
    x <- replicate(columns, factor(sample(c("a", "b", "c"), 100, TRUE)), simplify = FALSE)
    x <- list2DF(setNames(x, paste0("x", seq_len(columns))))
    rustbart::bart(1:9, 1:9, ndpost = 4)
    system.time(rustbart::bart(x, rnorm(100), verbose = FALSE))[["elapsed"]]
  }
  times <- replicate(3, sapply(c(6000, 60000), function(columns) callr::r(fit_once, list(columns))))
  print(round(rbind(times, ratio = times[2, ] / times[1, ]), 2))
}

peaks <- function() {
  print(round(measure("fit", n = 1e6, new_rows = 1), 1))
  print(round(measure(c("fit", "predict"), n = 1000, new_rows = 2e6), 1))
}

invisible(do.call(commandArgs(trailingOnly = TRUE), list()))
