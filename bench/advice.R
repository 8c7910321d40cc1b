# Compares the Monte Carlo error that summary() states with the spread between independent runs, and
# follows its advice to the end. Usage: Rscript bench/advice.R <folder with regression.rds> [runs]
library(rustbart)
arguments <- commandArgs(trailingOnly = TRUE)
runs <- as.integer(c(arguments[-1], 3)[[1]])
tables <- readRDS(file.path(arguments[[1]], "regression.rds"))

friedman <- function(n, sigma) {
  x <- matrix(runif(n * 10), n)
  f <- 10 * sin(pi * x[, 1] * x[, 2]) + 20 * (x[, 3] - 0.5)^2 + 10 * x[, 4] + 5 * x[, 5]
  list(x = x, y = f + sigma * rnorm(n))
}
set.seed(1)
binary <- friedman(1000, 2)
binary$y <- binary$y > 14
problems <- c(
  tables[c("ais", "ozone", "strikes", "wine.red", "concrete", "ames")],
  list(
    `Friedman, 200` = friedman(200, 1),
    `Friedman, 2,000` = friedman(2000, 1),
    `Friedman, 10,000, low noise` = friedman(10000, 0.1),
    `Friedman, binary` = binary
  )
)

follow <- function(fit) {
  for (rounds in 0:4) {
    advice <- summary(fit)
    if (advice$ndpost == 0) {
      return(list(
        rounds = rounds,
        verdict = sub(":.*", "", advice$advice[[1]]),
        error = advice$error
      ))
    }
    capture.output(eval(str2lang(advice$advice[[2]])))
  }
  list(rounds = Inf, verdict = "", error = NA)
}

for (name in names(problems)) {
  data <- problems[[name]]
  rows <- sample(length(data$y), 150)
  fits <- replicate(runs, suppressMessages(bart(data$x, data$y, verbose = FALSE)), FALSE)
  draws <- lapply(fits, function(fit) fit$yhat.train[, rows])
  between <- apply(sapply(draws, colMeans), 1, var)
  spread <- sqrt(mean(between / rowMeans(sapply(draws, apply, 2, var))))
  stated <- mean(vapply(fits, function(fit) summary(fit)$error, 0))
  end <- follow(fits[[1]])
  cat(sprintf(
    "%-28s stated %.2f, between runs %.2f; %g rounds, then %.2f: %s\n",
    name,
    stated,
    spread,
    end$rounds,
    end$error,
    end$verdict
  ))
}
