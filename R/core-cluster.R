# Runs chains or cross-validation fits on local threads, or on the user's future::plan().

has_cluster <- function() {
  isNamespaceLoaded("future") && !inherits(future::plan(), "sequential")
}

# Calls the wrapper named `routine` on `args` plus `tasks`, a list of one named list. Returns a list
# of results, each for a run of consecutive tasks. Tasks carry their own seeds, so where they run
# changes no draw. `steps` is the progress that one task makes.
run_tasks <- function(routine, args, tasks, progress, steps) {
  if (!has_cluster()) {
    return(list(run_core(get(routine), c(args, tasks), progress)))
  }
  count <- length(tasks[[1]])
  shares <- split(
    seq_len(count),
    ceiling(seq_len(count) / count * min(count, future::nbrOfWorkers()))
  )
  # Each worker is one of the plan's cores.
  args$nthread <- 1L
  futures <- list()
  on.exit(suppressWarnings(future::cancel(futures)))
  tryCatch(
    {
      for (share in shares) {
        futures <- c(futures, list(start_future(routine, c(args, lapply(tasks, `[`, share)))))
      }
      await_futures(futures, progress, steps * lengths(shares))
    },
    FutureError = function(error) {
      abort(
        "A worker of the {.fn future::plan} failed or died: {conditionMessage(error)}",
        i = "Check its memory, or run on this machine with {.code future::plan(\"sequential\")}."
      )
    }
  )
}

start_future <- function(routine, args) {
  call <- quote(do.call(
    "run_core",
    list(get(routine, asNamespace("rustbart")), args),
    envir = asNamespace("rustbart")
  ))
  # The data have to travel, so future's guard against large globals does not apply.
  previous <- options(future.globals.maxSize = Inf)
  on.exit(options(previous))
  future::future(call, substitute = FALSE, globals = list(routine = routine, args = args))
}

await_futures <- function(futures, progress, steps) {
  while (!all(done <- future::resolved(futures))) {
    # Asking for a value raises a failure now, without waiting for the other workers.
    lapply(futures[done], future::value)
    if (!is.null(progress)) {
      progress(sum(steps[done]))
    }
    Sys.sleep(0.02)
  }
  lapply(futures, future::value)
}
