# A study in which `age` drives both the treatment `drug` and `y`, and the `effect` is larger in the
# north.
study_rows <- function(n = 300, seed = 4) {
  set.seed(seed)
  rows <- data.frame(
    age = runif(n, 20, 70),
    region = factor(sample(c("east", "north", "west"), n, TRUE)),
    income = replace(rlnorm(n), sample(n, n / 10), NA)
  )
  rows$drug <- rbinom(n, 1, plogis((rows$age - 45) / 10))
  rows$y <- rows$age / 5 + rows$drug * (2 + 3 * (rows$region == "north")) + rnorm(n)
  rows
}

quick_causal <- function(..., ntree = 20, ndpost = 40, nskip = 40, nthread = 1) {
  set.seed(1)
  bart_causal(
    ...,
    ntree = ntree,
    ndpost = ndpost,
    nskip = nskip,
    nthread = nthread,
    verbose = FALSE
  )
}

# The draws of the mean response with everyone untreated, and with everyone treated.
arm_draws <- function(fit, rows, ...) {
  # nolint next: object_usage_linter.
  lapply(0:1, function(arm) unname(draws_with(fit, rows, list(drug = arm), ...)))
}
