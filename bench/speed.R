# Times whole calls beside dbarts: one chain, one thread, equal sweeps, rustbart keeping its trees.
# Usage: Rscript bench/speed.R [pattern of case names] [library that holds dbarts 1.0]
# The library selects the cases of bench/speed-models.R. Results gather in output/speed.csv.
arguments <- commandArgs(trailingOnly = TRUE)
.libPaths(c(arguments[-1], .libPaths()))
source("bench/timing.R")
source("bench/speed-cases.R")
source("bench/speed-models.R")

pattern <- c(arguments, "")[[1]]
if (length(arguments) > 1) {
  cases <- model_cases
}
path <- "output/speed.csv"
dir.create(dirname(path), showWarnings = FALSE)
invisible(list(rustbart::bart(1:9, 1:9), loadNamespace("dbarts")))

for (name in grep(pattern, names(cases), value = TRUE)) {
  set.seed(1)
  case <- cases[[name]]()
  levels <- c("", case$levels)
  at_level <- function(level) \() withr::with_envvar(c(RUSTBART_SIMD = level), case$ours())
  turns <- in_turns(c(case$peer, lapply(levels, at_level)))
  times <- apply(turns, 2, median)
  rows <- data.frame(case = name, level = levels, ours = times[-1], peer = times[[1]])
  rows$ratio <- rows$peer / rows$ours
  rows[c("least", "most")] <- t(apply(turns[, 1] / turns[, -1, drop = FALSE], 2, range))
  rows$turns <- nrow(turns)
  layout <- "%-36s %-8s %9.4f s %9.4f s %7.2f (%.1f to %.1f in %d)\n"
  cat(do.call(sprintf, c(layout, rows)), sep = "")
  earlier <- if (file.exists(path)) read.csv(path, colClasses = c(level = "character"))
  write.csv(rbind(earlier[earlier$case != name, ], rows), path, row.names = FALSE)
}
