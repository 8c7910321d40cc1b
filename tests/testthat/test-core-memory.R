# Runs `code` in an R whose address space is limited to what it has at the start, plus `more` MB.
with_little_memory <- function(more, setup, code) {
  testthat::skip_on_cran()
  testthat::skip_if_not(file.exists("/proc/self/status") && nzchar(Sys.which("prlimit")))
  script <- bquote({
    library(rustbart)
    set.seed(1)
    .(substitute(setup))
    loadNamespace("cli")
    # Garbage that is freed later would add to the room.
    gc()
    size <- grep("^VmSize", readLines("/proc/self/status"), value = TRUE)
    bytes <- 1024 * as.numeric(gsub("\\D", "", size)) + 2^20 * .(more)
    system(sprintf("prlimit --pid %d --as=%.0f:", Sys.getpid(), bytes))
    said <- tryCatch(.(substitute(code)), rustbart_error = conditionMessage)
    later <- length(bart(1:20, sin(1:20), ndpost = 20, nthread = 1)$sigma)
    list(said = said, later = later)
  })
  in_new_session(function(script) eval(script[[1]], globalenv()), list(script)) # nolint
}

# nolint start: object_usage_linter.
test_that("trees that outgrow memory give an error, and R goes on", {
  result <- with_little_memory(
    400,
    x <- matrix(runif(3e5), 1e5),
    bart(x, rnorm(1e5), power = 0.05, ntree = 2000, ndpost = 10, nthread = 2, verbose = FALSE)
  )
  expect_match(result$said, "not enough memory to finish")
  expect_identical(result$later, 20L)
})

test_that("so does a prediction that outgrows it", {
  result <- with_little_memory(
    150,
    fit <- bart(1:50, sin(1:50), ntree = 1, ndpost = 1.3e5, nchain = 1, verbose = FALSE),
    predict(fit, runif(4096, 1, 50), interval = "credible", nthread = 8, verbose = FALSE)
  )
  expect_match(result$said, "memory|threads could not")
  expect_identical(result$later, 20L)
})
# nolint end
