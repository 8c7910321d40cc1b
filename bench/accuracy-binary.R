# Held-out log loss on binary data, beside dbarts, by five-fold cross-validation on shuffled rows.
# Usage: Rscript bench/accuracy-binary.R
source("bench/timing.R")

# The held-out prediction of each row by each of `methods`, a function of x, y and new x.
cross_validate <- function(x, y, methods) {
  set.seed(1)
  folds <- sample(rep_len(1:5, length(y)))
  sapply(methods, function(method) {
    parts <- lapply(1:5, function(k) method(x[folds != k, ], y[folds != k], x[folds == k, ]))
    unsplit(parts, folds)
  })
}

ours <- function(fitter, ...) function(x, y, new) predict(fitter(x, y, verbose = FALSE, ...), new)

report <- function(losses) {
  ratios <- losses / losses[, 1]
  print(round(cbind(dbarts = losses[, 1], ratios[, -1]), 3))
  print(round(exp(colMeans(log(ratios))), 3))
}

binary <- function() {
  from_mlbench <- function(name) get(data(list = name, package = "mlbench", envir = environment()))
  sets <- list(
    Sonar = list(from_mlbench("Sonar"), "Class"),
    Ionosphere = list(from_mlbench("Ionosphere")[-2], "Class"),
    HouseVotes84 = list(from_mlbench("HouseVotes84"), "Class"),
    Pima = list(rbind(MASS::Pima.tr, MASS::Pima.te), "type"),
    biopsy = list(MASS::biopsy[-1], "class"),
    birthwt = list(MASS::birthwt[-10], "low"),
    crabs = list(MASS::crabs[-3], "sex"),
    cats = list(MASS::cats, "Sex")
  )
  probability <- function(fit) colMeans(pnorm(fit$yhat.test))
  methods <- list(
    dbarts = function(x, y, new) probability(dbarts::bart(x, y, new, verbose = FALSE)),
    bart2 = function(x, y, new) {
      probability(dbarts::bart2(x, y, new, verbose = FALSE, n.threads = 1, combineChains = TRUE))
    },
    bart = ours(rustbart::bart),
    `k = 2` = ours(rustbart::bart, k = 2)
  )
  report(t(sapply(sets, function(set) {
    # dbarts cannot take missing predictors.
    data <- na.omit(set[[1]])
    y <- as.integer(factor(data[[set[[2]]]])) - 1
    p <- cross_validate(data[names(data) != set[[2]]], y, methods)
    -colMeans(log(y * p + (1 - y) * (1 - p)))
  })))
}

binary()
