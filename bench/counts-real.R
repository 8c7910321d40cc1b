# Held-out log score for counts against glm.nb(), and concordance against coxph() and the BART
# package, on the data of MASS and survival. Usage: Rscript bench/counts-real.R
library(rustbart)
library(survival)
set.seed(1)

# The mean over five folds of each of `score(train, test)`, and the standard error of each one's
# difference from the first.
compare <- function(name, rows, score) {
  rows <- droplevels(na.omit(rows))
  folds <- sample(rep_len(1:5, nrow(rows)))
  scores <- sapply(1:5, function(fold) score(rows[folds != fold, ], rows[folds == fold, ]))
  errors <- apply(sweep(scores, 2, scores[1, ]), 1, sd) / sqrt(5)
  cat(name, nrow(rows), sprintf("%s %.3f (%.3f)", rownames(scores), rowMeans(scores), errors), "\n")
}

log_score <- function(formula) {
  function(train, test) {
    fit <- bart(formula, train, family = "negbin", nthread = 1, verbose = FALSE)
    linear <- suppressWarnings(MASS::glm.nb(formula, train))
    y <- test[[all.vars(formula)[[1]]]]
    mu <- predict(linear, test, type = "response")
    c(
      rustbart = mean(log(colMeans(exp(rstantools::log_lik(fit, test))))),
      glm.nb = mean(dnbinom(y, linear$theta, mu = mu, log = TRUE))
    )
  }
}
compare("quine", MASS::quine, log_score(Days ~ Eth + Sex + Age + Lrn))
compare(
  "Insurance",
  MASS::Insurance,
  log_score(Claims ~ District + Group + Age + offset(log(Holders)))
)
compare("solder", solder, log_score(skips ~ Opening + Solder + Mask + PadType + Panel))
compare("Traffic", MASS::Traffic, log_score(y ~ year + day + limit))
compare("warpbreaks", warpbreaks, log_score(breaks ~ wool + tension))

# The first two columns are the time and the status.
concordances <- function(train, test) {
  names(train)[1:2] <- names(test)[1:2] <- c("time", "status")
  formula <- Surv(time, status) ~ .
  dummies <- function(rows) model.matrix(~., rows[-(1:2)])[, -1]
  capture.output(
    peer <- BART::surv.bart(
      dummies(train),
      times = train$time,
      delta = train$status,
      x.test = dummies(test),
      K = 10,
      keepevery = 1
    )
  )
  risks <- list(
    rustbart = predict(bart(formula, train, nthread = 1, verbose = FALSE), test, "link"),
    coxph = predict(coxph(formula, train), test),
    BART = -colMeans(matrix(peer$surv.test.mean, peer$K))
  )
  seen <- Surv(test$time, test$status)
  vapply(risks, function(risk) concordance(seen ~ risk, reverse = TRUE)$concordance, 0)
}
compare("lung", transform(lung[c(2:8, 10)], status = status - 1), concordances)
compare("veteran", veteran[c(3:4, 1:2, 5:8)], concordances)
compare("pbc", transform(pbc[-1], status = as.double(status == 2)), concordances)
compare("gbsg", gbsg[c(10:11, 2:9)], concordances)
