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
  peer <- seconds(case$peer())
  ours <- vapply(
    case$levels %||% "",
    function(level) withr::with_envvar(c(RUSTBART_SIMD = level), seconds(case$ours())),
    0
  )
  rows <- data.frame(case = trimws(paste(name, names(ours))), ours, peer, ratio = peer / ours)
  cat(sprintf("%-44s %9.4f s %9.4f s %7.2f\n", rows$case, ours, peer, rows$ratio), sep = "")
  earlier <- if (file.exists(path)) read.csv(path)
  write.csv(rbind(earlier[!earlier$case %in% rows$case, ], rows), path, row.names = FALSE)
}
