# Runs the fits of a search, and scores their held-out rows by the family's loss.

# A row for each candidate: its `loss`, `se` and `coverage`.
score_search <- function(search, level, nthread, progress) {
  args <- list(folds = lapply(search$folds, `[[`, "core"), nthread = nthread)
  steps <- search$steps / length(search$jobs)
  answers <- do.call(c, run_tasks("rust_validate", args, search["jobs"], progress, steps))
  loss <- family_of(search$folds[[1]]$model)$loss
  observed <- lapply(search$folds, `[[`, "observed")
  # In units of the largest weight no sum overflows.
  unit <- max(unlist(lapply(observed, `[[`, "weights")) %||% 1)
  score <- function(job, answers) {
    rows <- loss$score(answers, observed[[job$fold]], level)
    weight <- rows$weight / unit
    c(
      loss = sum(weight * rows$loss),
      weight = sum(weight),
      covered = sum(rows$covered),
      rows = length(weight)
    )
  }
  totals <- mapply(score, search$jobs, answers)
  by_fold <- function(name) matrix(totals[name, ], ncol = length(observed))
  report <- function(mean) loss$report(mean, observed[[1]])
  data.frame(
    loss = report(rowSums(by_fold("loss")) / rowSums(by_fold("weight"))),
    se = apply(report(by_fold("loss") / by_fold("weight")), 1, standard_error),
    coverage = rowSums(by_fold("covered")) / rowSums(by_fold("rows"))
  )
}

# In units of the largest value no square overflows.
standard_error <- function(values) {
  unit <- max(abs(values), .Machine$double.xmin)
  unit * stats::sd(values / unit) / sqrt(length(values))
}
