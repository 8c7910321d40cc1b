# Calls into Rust, with progress and interrupts, and turns its failures into conditions.

# `routine` is one of the wrappers, `args` its named list, and `progress` a function of the number
# of finished steps.
run_core <- function(routine, args, progress = NULL) {
  caught <- NULL
  keep <- function(condition) {
    caught <<- condition
    FALSE
  }
  poll <- function(done) {
    tryCatch(
      {
        if (!is.null(progress)) {
          progress(done)
        }
        # R looks for Ctrl-C and time limits while it sleeps.
        Sys.sleep(0.001)
        TRUE
      },
      interrupt = keep,
      error = keep
    )
  }
  result <- routine(args, poll)
  if (!is.character(result)) {
    return(result)
  }
  if (result[[1]] != "stopped") {
    abort_core(result)
  }
  if (inherits(caught, "error")) stop(caught) else rlang::interrupt()
}

# `failure` is the core's kind of failure, and its text.
abort_core <- function(failure) {
  switch(
    failure[[1]],
    damaged = abort_damaged(),
    memory = abort(
      "There is not enough memory to finish.",
      i = "Use fewer rows, trees, draws or threads. A larger {.arg power} gives smaller trees."
    ),
    abort("The computation failed on this requirement: {failure[[2]]}.")
  )
}

check_threads <- function(nthread) {
  if (!is.null(nthread)) {
    return(check_count(nthread, max = limits$threads))
  }
  checking <- !tolower(Sys.getenv("_R_CHECK_LIMIT_CORES_")) %in% c("", "false")
  # The option is often detectCores() - 1 or detectCores() / 2, which can be 0, 1.5 or NA.
  wanted <- as.integer(getOption("mc.cores"))
  as.integer(max(min(rust_available_cores(), wanted, if (checking) 2, na.rm = TRUE), 1))
}
