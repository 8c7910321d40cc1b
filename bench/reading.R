# Times the functions that read a fit. Name the parts to run, or none for all:
#   Rscript bench/reading.R dbarts curves small large
library(rustbart)
source("bench/timing.R")
invisible(loadNamespace("posterior"))
pdf(NULL)
set.seed(1)

parts <- commandArgs(trailingOnly = TRUE)
wanted <- function(part) length(parts) == 0 || part %in% parts
report <- function(title, times) {
  cat(title, "\n", sprintf("  %-10s %7.3f s\n", names(times), times), sep = "")
}

# The whole call, plot included, for two variables with one chain and one thread.
for (columns in c(2, 10)[wanted("dbarts")]) {
  data <- friedman(1000)
  args <- list(data$x[, 1:columns], data$y, xind = 1:2, nchain = 1, nthread = 1, verbose = FALSE)
  ours <- seconds(do.call(pdbart, args))
  theirs <- seconds(do.call(dbarts::pdbart, args))
  report(
    sprintf("pdbart(), 1,000 rows and %d columns: %.0f times faster", columns, theirs / ours),
    c(rustbart = ours, dbarts = theirs)
  )
}

if (wanted("curves")) {
  data <- friedman(10000, 20)
  fitting <- seconds(fit <- bart(data$x, data$y, verbose = FALSE))
  report("10,000 rows, 20 variables", c(fit = fitting, `20 curves` = seconds(pdbart(fit))))
}

cases <- data.frame(rows = c(1000, 1000, 100000), binary = c(FALSE, TRUE, FALSE))
for (case in which(vapply(c("small", "small", "large"), wanted, NA))) {
  data <- friedman(cases$rows[[case]])
  y <- if (cases$binary[[case]]) data$y > 14 else data$y
  fitting <- seconds(fit <- bart(data$x, y, keeptrainfits = FALSE, verbose = FALSE))
  report(
    paste(format(length(y), big.mark = ","), "rows without yhat.train,", fit$family),
    c(fit = fitting, summary = seconds(summary(fit)), plot = seconds(plot(fit)))
  )
}
