# nolint start: object_usage_linter.
# Fits that use every kind of column, weights and both families.
varied_fits <- function(...) {
  data <- field_data(700)
  data$x[1:50] <- NA
  data$site <- gl(35, 20)
  fits <- list(
    quick_bart(y ~ ., data, ...),
    quick_bart(y ~ ., data, weights = data$z, ...),
    quick_bart(y > 3 ~ ., data, ...)
  )
  lapply(fits, function(fit) {
    list(fit$yhat.train, fit[["sigma"]], fitted(fit), predict(fit, data, interval = "credible"))
  })
}
# nolint end

test_that("the number of threads changes no draw", {
  expect_identical(varied_fits(nthread = 2), varied_fits(nthread = 1))
  skip_on_cran()
  expect_identical(varied_fits(nthread = 7), varied_fits(nthread = 1))
})

test_that("the instruction level changes no draw", {
  skip_if_not_installed("withr")
  expected <- varied_fits()
  for (level in rust_instruction_levels()) {
    expect_identical(withr::with_envvar(c(RUSTBART_SIMD = level), varied_fits()), expected)
  }
  withr::local_envvar(RUSTBART_SIMD = "none")
  expect_refused(varied_fits(), "RUSTBART_SIMD")
})

test_that("R's stream moves on, and need not exist", {
  fit <- function() bart(1:10, (1:10)^2, ntree = 5, ndpost = 8)$sigma
  set.seed(1)
  expect_false(identical(fit(), fit()))
  rm(".Random.seed", envir = globalenv())
  expect_false(identical(fit(), fit()))
})

test_that("the default number of threads respects mc.cores and CRAN's limit", {
  skip_if_not_installed("withr")
  for (cores in list(1, "1", 0, 1.5)) {
    expect_identical(withr::with_options(list(mc.cores = cores), check_threads(NULL)), 1L)
  }
  withr::local_envvar(`_R_CHECK_LIMIT_CORES_` = "TRUE")
  expect_true(withr::with_options(list(mc.cores = NA), check_threads(NULL)) %in% 1:2)
})

test_that("forked children can fit after their parent has", {
  skip_on_os("windows")
  results <- in_new_session(function() {
    run <- function(seed) {
      set.seed(seed)
      predict(rustbart::bart(mpg ~ ., mtcars, ntree = 10, ndpost = 20, nthread = 2), mtcars)
    }
    list(lapply(1:2, run), parallel::mclapply(1:2, run, mc.cores = 2))
  })
  expect_identical(results[[2]], results[[1]])
})

test_that("Ctrl-C stops a fit or a prediction, and leaves no thread behind", {
  skip_without_sessions()
  skip_if_not(dir.exists("/proc/self/task"))
  session <- callr::r_session$new()
  on.exit(session$close())
  # A shell's background jobs ignore the signal, and so do their children.
  ignored <- grep("^SigIgn", readLines(sprintf("/proc/%d/status", session$get_pid())), value = TRUE)
  skip_if(bitwAnd(strtoi(substring(ignored, nchar(ignored)), 16), 2) > 0, "Ctrl-C is ignored")
  threads <- function() length(list.files(sprintf("/proc/%d/task", session$get_pid())))
  becomes <- function(condition) {
    deadline <- Sys.time() + 30
    while (!condition() && Sys.time() < deadline) {
      Sys.sleep(0.01)
    }
    condition()
  }
  small_fit <- function() {
    set.seed(1)
    rustbart::bart(1:50, sin(1:50), ndpost = 20, verbose = FALSE)$sigma
  }
  expected <- session$run(small_fit)
  session$run(function() {
    fit <- rustbart::bart(1:50, sin(1:50), ntree = 1, ndpost = 1e5, verbose = FALSE)
    # Signalling the interrupt loads cli, which keeps a timer thread of its own.
    loadNamespace("cli")
    list2env(list(fit = fit, x = runif(1e6, 1, 50)), globalenv())
    NULL
  })
  # A thread that has been joined stays listed until the system has finished removing it.
  idle <- min(replicate(25, {
    Sys.sleep(0.02)
    threads()
  }))
  endless <- expression(
    rustbart::bart(1:50, sin(1:50), ndpost = 1e8, keepevery = 1e6, verbose = FALSE),
    predict(fit, x, interval = "prediction", verbose = FALSE)
  )
  for (code in endless) {
    session$call(
      function(code) tryCatch(eval(code[[1]], globalenv()), interrupt = function(e) "interrupted"),
      list(list(code))
    )
    expect_true(becomes(function() threads() > idle))
    Sys.sleep(0.2)
    session$interrupt()
    expect_identical(session$poll_process(30000), "ready")
    expect_identical(session$read()$result, "interrupted")
    expect_true(becomes(function() threads() == idle))
    expect_identical(session$run(small_fit), expected)
  }
})

test_that("an error while reporting progress stops the work and reaches the caller", {
  fit <- quick_bart(1:50, sin(1:50), ntree = 1, ndpost = 1e4)
  args <- core_request(fit, list(quantity = "link", output = "describe"), 1L)
  args$x <- cbind(seq(1, 50, length.out = 1e6))
  expect_error(summarise_encoded(fit, args, function(done) stop("no %s here")), "no %s here")
})
