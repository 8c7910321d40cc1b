# Error and coverage on simulated data, and held-out scores on real data, for the families with
# latents. Usage: Rscript bench/latent-accuracy.R <folder with regression.rds>
source("bench/latent-data.R")
library(survival)
tables <- readRDS(file.path(commandArgs(trailingOnly = TRUE)[[1]], "regression.rds"))
ours <- function(...) rustbart::bart(..., nthread = 1, verbose = FALSE, keeptrainfits = FALSE)

# The usual linear model's means, probabilities or survival at time 1.
linear <- function(family, x, y, new) {
  d <- data.frame(x, y = y)
  new <- data.frame(new)
  suppressWarnings(switch(
    family,
    student = predict(lm(y ~ ., d), new),
    logit = predict(glm(y ~ ., binomial, d), new, "response"),
    multinomial = predict(nnet::multinom(y ~ ., d, trace = FALSE, maxit = 500), new, "probs"),
    ordinal = predict(MASS::polr(y ~ ., d), new, "probs"),
    aft = with(
      list(fit = survreg(y ~ ., d, dist = "lognormal")),
      pnorm(predict(fit, new, "lp") / fit$scale)
    )
  ))
}

simulated <- function(family, n) {
  d <- simulate_outcome(family, n)
  new <- simulate_outcome(family, 500)
  fit <- ours(d$x, d$y, family = family)
  asked <- if (family == "aft") list(type = "survival", times = 1)
  ends <- do.call(predict, c(list(fit, new$x, interval = "credible", level = 0.9), asked))
  ends <- matrix(ends, ncol = 3)
  error <- function(means) sqrt(mean((c(means) - c(new$truth))^2))
  c(
    error = error(ends[, 1]),
    linear = error(linear(family, d$x, d$y, new$x)),
    coverage = mean(ends[, 2] <= new$truth & new$truth <= ends[, 3])
  )
}

set.seed(1)
for (family in c("logit", "multinomial", "ordinal", "aft", "student")) {
  for (n in c(300, 3000)) {
    runs <- replicate(if (n == 300) 5 else 2, simulated(family, n))
    cat(family, n, signif(rowMeans(runs), 3), "coverage from", range(runs["coverage", ]), "\n")
  }
}

problem <- function(formula, data) {
  frame <- droplevels(model.frame(formula, data))
  list(x = model.matrix(terms(frame), frame)[, -1], y = model.response(frame))
}
data(Glass, Vehicle, Sonar, package = "mlbench")
wine <- with(tables$wine.red, list(x = as.matrix(x), y = ordered(y)))
real <- list(
  logit = list(
    pima = problem(type == "Yes" ~ ., rbind(MASS::Pima.tr, MASS::Pima.te)),
    birthwt = problem(low ~ . - bwt, MASS::birthwt),
    sonar = problem(Class == "M" ~ ., Sonar)
  ),
  multinomial = list(
    iris = problem(Species ~ ., iris),
    glass = problem(Type ~ ., Glass),
    vehicle = problem(Class ~ ., Vehicle)
  ),
  ordinal = list(
    housing = problem(Sat ~ . - Freq, with(MASS::housing, MASS::housing[rep(1:72, Freq), ])),
    wine = wine,
    stage = problem(ordered(stage) ~ age + edema + bili + albumin + platelet + protime, pbc)
  ),
  aft = list(
    lung = problem(Surv(time, status) ~ age + sex + ph.ecog + ph.karno + wt.loss, lung),
    veteran = problem(Surv(time, status) ~ ., veteran),
    pbc = problem(Surv(time, status == 2) ~ age + edema + bili + albumin + protime, pbc)
  )
)

# The mean log probability of the observed classes, or the concordance of predicted times.
score <- function(predicted, y) {
  if (is.Surv(y)) {
    return(concordance(y ~ predicted)$concordance)
  }
  chances <- if (is.factor(y)) predicted[cbind(seq_along(y), y)] else abs(1 - y - predicted)
  mean(log(pmax(chances, 1e-4)))
}

bart_package <- function(family, x, y, new) {
  run <- list(x.train = x, x.test = new, ndpost = 300, nskip = 100, keepevery = 1)
  capture.output(
    fit <- switch(
      family,
      logit = do.call(BART::lbart, c(run, list(y.train = as.integer(y)))),
      multinomial = do.call(BART::mbart, c(run, list(y.train = as.integer(y)))),
      aft = do.call(BART::abart, c(run, list(times = y[, 1], delta = y[, 2])))
    )
  )
  means <- if (family == "aft") fit$yhat.test.mean else fit$prob.test.mean
  if (family == "multinomial") matrix(means, nrow(new), byrow = TRUE) else means
}

held_out <- function(family, d, test) {
  x <- d$x[!test, ]
  y <- d$y[!test]
  new <- d$x[test, ]
  timed <- family == "aft"
  predicted <- list(
    rustbart = predict(ours(x, y, family = family), new, if (timed) "link" else "response"),
    linear = if (timed) -c(new %*% coef(coxph(y ~ x))) else linear(family, x, y, new),
    BART = if (family != "ordinal") bart_package(family, x, y, new)
  )
  vapply(predicted, \(each) if (is.null(each)) NA else score(each, d$y[test]), 0)
}

for (family in names(real)) {
  for (name in names(real[[family]])) {
    d <- real[[family]][[name]]
    set.seed(1)
    # Dealing out the rows by class puts each class in every fold.
    dealt <- order(as.matrix(unclass(d$y))[, NCOL(d$y)], runif(nrow(d$x)))
    folds <- replace(dealt, dealt, rep_len(1:3, length(dealt)))
    scores <- sapply(1:3, \(fold) held_out(family, d, folds == fold))
    gaps <- apply(t(scores[-1, ]) - scores[1, ], 2, sd) / sqrt(3)
    cat(family, name, round(rowMeans(scores), 3), "errors of the gaps", round(gaps, 3), "\n")
  }
}
