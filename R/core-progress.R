# Progress of long runs: a bar at the console, lines in scripts, and nothing inside knitr.

# Returns a function of the number of finished steps, or NULL for silence. The bar closes when the
# caller returns. A line is printed each time `every` more steps are done in each of `parts`.
new_progress <- function(verbose, total, unit, every = total / 10, parts = 1) {
  if (!verbose || isTRUE(getOption("knitr.in.progress"))) {
    return(NULL)
  }
  started <- Sys.time()
  show <- if (interactive()) {
    progress_bar(total * parts, unit, parent.frame())
  } else {
    progress_lines(total, unit, every, parts)
  }
  function(done) {
    if (difftime(Sys.time(), started, units = "secs") >= getOption("cli.progress_show_after", 2)) {
      show(min(done, total * parts))
    }
  }
}

# The `progress` of a stage that starts after `before` steps.
offset_progress <- function(progress, before) {
  if (!is.null(progress)) function(done) progress(before + done)
}

progress_bar <- function(total, unit, owner) {
  force(owner)
  bar <- NULL
  skipped <- 0
  function(done) {
    # The bar counts from its first showing, so that its time remaining is right.
    if (is.null(bar) && done < total) {
      skipped <<- done
      bar <<- cli::cli_progress_bar(
        unit,
        total = total - done,
        auto_terminate = FALSE,
        .envir = owner
      )
    }
    if (!is.null(bar)) cli::cli_progress_update(set = done - skipped, id = bar, force = TRUE)
  }
}

progress_lines <- function(total, unit, every, parts) {
  printed <- 0
  function(done) {
    due <- done %/% (every * parts)
    if (due > printed) {
      counts <- format_count(round(every * seq(printed + 1, due)))
      cat(sprintf("%s: %s of %s\n", unit, counts, format_count(total)), sep = "")
      printed <<- due
    }
  }
}
