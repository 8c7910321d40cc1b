# Times whole calls beside dbarts: one chain, one thread, equal sweeps, rustbart keeping its trees.
# Usage: Rscript bench/speed.R [pattern of case names]. Results gather in output/speed.csv.
source("bench/timing.R")
source("bench/speed-cases.R")

pattern <- c(commandArgs(trailingOnly = TRUE), "")[[1]]
path <- "output/speed.csv"
dir.create(dirname(path), showWarnings = FALSE)
invisible(list(rustbart::bart(1:9, 1:9), loadNamespace("dbarts")))

for (name in grep(pattern, names(cases), value = TRUE)) {
  set.seed(1)
  case <- cases[[name]]()
  levels <- c("", case$levels)
  at_level <- function(level) \() withr::with_envvar(c(RUSTBART_SIMD = level), case$ours())
  times <- in_turns(c(case$peer, lapply(levels, at_level)))
  rows <- data.frame(case = name, level = levels, ours = times[-1], peer = times[[1]])
  rows$ratio <- rows$peer / rows$ours
  cat(do.call(sprintf, c("%-36s %-8s %9.4f s %9.4f s %7.2f\n", rows)), sep = "")
  earlier <- if (file.exists(path)) read.csv(path, colClasses = c(level = "character"))
  write.csv(rbind(earlier[earlier$case != name, ], rows), path, row.names = FALSE)
}
