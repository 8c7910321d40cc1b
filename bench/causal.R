# Causal forests, contrasts and monotone fits where the truth is known. Times are CPU seconds on one
# thread.
# Usage: Rscript bench/causal.R acic FOLDER [PEER_SETS] | confounded | coverage | mixing | monotone
#        | contrasts
source("bench/timing.R")
library(rustbart)
options(mc.cores = 1)

cpu <- function(code) sum(system.time(code)[1:2])

# Each method gives every row's `estimate`, `lwr` and `upr`, from `y`, `z` and the other columns.
dummies <- function(rows) model.matrix(~ . - 1, rows[!names(rows) %in% c("y", "z")])

methods <- list(
  bart_causal = function(rows) {
    fit <- bart_causal(y ~ ., rows, "z", keeptrainfits = FALSE, verbose = FALSE)
    bart_effect(fit, each = TRUE, verbose = FALSE)
  },
  bart = function(rows) {
    fit <- bart(y ~ ., rows, family = "gaussian", keeptrainfits = FALSE, verbose = FALSE)
    bart_contrast(fit, list(z = 0:1), each = TRUE, verbose = FALSE)
  },
  stochtree = function(rows) {
    draws <- stochtree::bcf(
      dummies(rows),
      rows$z,
      rows$y,
      general_params = one_thread
    )$tau_hat_train
    ends <- apply(draws, 1, quantile, c(0.025, 0.975))
    list(estimate = rowMeans(draws), lwr = ends[1, ], upr = ends[2, ])
  },
  grf = function(rows) {
    trees <- if (nrow(rows) > 1000) 500 else 2000
    fit <- grf::causal_forest(dummies(rows), rows$y, rows$z, num.trees = trees, num.threads = 1)
    found <- predict(fit, estimate.variance = TRUE, num.threads = 1)
    half <- qnorm(0.975) * sqrt(found$variance.estimates)
    list(
      estimate = found$predictions,
      lwr = found$predictions - half,
      upr = found$predictions + half
    )
  }
)

one_thread <- list(num_threads = 1)

# `data` also has each row's true `effect`.
score <- function(method, data) {
  seconds <- cpu(found <- methods[[method]](data[names(data) != "effect"]))
  covered <- mean(found$lwr <= data$effect & data$effect <= found$upr)
  c(rmse = rmse(found$estimate, data$effect) / sd(data$y), covered = covered, seconds = seconds)
}

report <- function(label, scores) {
  errors <- apply(scores, 1, sd) / sqrt(ncol(scores))
  figures <- sprintf("%s %.3f (%.3f)", rownames(scores), rowMeans(scores), errors)
  cat(label, "on", ncol(scores), "sets:", toString(figures), "\n")
}

# `folder` holds an .rds file for each data set: a data frame of `y`, `z`, `effect` and predictors.
acic <- function(folder, peer_sets = 4) {
  files <- list.files(folder, "[.]rds$", full.names = TRUE)
  run <- function(method, files) {
    set.seed(1)
    sapply(files, function(file) score(method, readRDS(file)))
  }
  ours <- run("bart_causal", files)
  report("bart_causal", ours)
  cat("Sorted RMSE:", round(sort(ours["rmse", ]), 3), "\n")
  shared <- head(files, as.integer(peer_sets))
  report("bart_causal", ours[, shared])
  for (method in names(methods)[-1]) {
    report(method, run(method, shared))
  }
}

# After the simulations of Hahn, Murray and Carvalho (2020): the chance of treatment rises with the
# untreated outcome. Odd seeds make that outcome nonlinear in x3.
confounded_rows <- function(seed, varied = TRUE, n = 1000) {
  set.seed(1000 + seed)
  x <- data.frame(x1 = rnorm(n), x2 = rnorm(n), x3 = rnorm(n), x4 = rbinom(n, 1, 0.5))
  x$x5 <- factor(sample(3, n, TRUE))
  base <- c(2, -1, -4)[x$x5] + if (seed %% 2 == 1) 6 * abs(x$x3 - 1) - 6 else 1 + x$x1 * x$x3
  z <- rbinom(n, 1, 0.8 * pnorm(3 * base / sd(base) - x$x1 / 2) + 0.05 + runif(n) / 10)
  effect <- varied * (1 + 2 * x$x2 * x$x4)
  data.frame(y = base + effect * z + rnorm(n), z, effect, x)
}

confounded <- function() {
  for (method in c("bart_causal", "bart", "grf")) {
    report(method, sapply(1:10, function(seed) score(method, confounded_rows(seed))))
  }
}

coverage <- function() {
  for (varied in c(TRUE, FALSE)) {
    scores <- sapply(1:200, function(seed) {
      data <- confounded_rows(seed, varied)
      fit <- bart_causal(y ~ . - effect, data, "z", nchain = 1, nskip = 400, ndpost = 400)
      found <- bart_effect(fit)
      truth <- mean(data$effect)
      c(covered = found$lwr <= truth && truth <= found$upr, bias = found$estimate - truth)
    })
    report(if (varied) "Varied effect" else "No effect", scores)
  }
}

# Effective draws of the average effect in a second, with the score's fit and the burn-in counted.
mixing <- function() {
  scores <- sapply(1:3, function(seed) {
    data <- confounded_rows(seed)[-3]
    seconds <- cpu(ours <- bart_effect(bart_causal(y ~ ., data, "z", verbose = FALSE)))
    peer_seconds <- cpu(
      peer <- stochtree::bcf(
        dummies(data),
        data$z,
        data$y,
        num_mcmc = 1000,
        general_params = one_thread
      )
    )
    sizes <- c(
      posterior::ess_bulk(drop(as.array(ours))),
      posterior::ess_bulk(colMeans(peer$tau_hat_train))
    )
    rates <- sizes / c(seconds, peer_seconds)
    c(ours = rates[[1]], stochtree = rates[[2]], ratio = rates[[1]] / rates[[2]])
  })
  report("Effective draws a second", scores)
  print(round(scores, 1))
}

monotone <- function() {
  # Each truth, with the columns that are constrained.
  truths <- list(
    curve = list(function(x) 3 * plogis(10 * (x[, 1] - 0.5)), 1),
    lines = list(function(x) 2 * x[, 1] + 2 * x[, 2], 1:2),
    friedman = list(
      function(x) {
        10 * sin(pi * x[, 1] * x[, 2]) + 20 * (x[, 3] - 0.5)^2 + 10 * x[, 4] + 5 * x[, 5]
      },
      4:5
    ),
    step = list(function(x) 3 * x[, 1]^2 + 2 * (x[, 2] > 0.5) + sin(2 * pi * x[, 3]), 1:2),
    products = list(function(x) 4 * (x[, 1] * x[, 2]^2 + x[, 3] * x[, 4]^3 + x[, 5]), 1:5),
    flat = list(function(x) sin(2 * pi * x[, 3]), 1:2)
  )
  for (name in names(truths)) {
    f <- truths[[name]][[1]]
    rising <- setNames(rep(1, 5), paste0("x", 1:5))[truths[[name]][[2]]]
    scores <- sapply(1:10, function(seed) {
      set.seed(seed)
      x <- matrix(runif(1000), 200)
      new <- matrix(runif(2500), 500)
      y <- f(x) + rnorm(200)
      fits <- lapply(list(list(), list(k = NA), list(monotone = rising)), function(settings) {
        run <- list(ndpost = 600, nskip = 300, keepevery = 3, nchain = 1)
        do.call(bart, c(list(x, y), settings, run))
      })
      errors <- sapply(fits, function(fit) rmse(predict(fit, new), f(new)))
      rises <- sapply(fits, function(fit) bart_contrast(fit, list(x1 = c(0.05, 0.95)))$estimate)
      ratios <- c(to_default = errors[[3]] / errors[[1]], to_learned_k = errors[[3]] / errors[[2]])
      c(ratios, rise = rises[[3]], plain_change = abs(rises[[1]]))
    })
    report(name, scores)
  }
  for (n in c(200, 10000)) {
    data <- friedman(n)
    sweeps <- function(monotone) {
      run <- list(nchain = 1, nskip = if (n > 200) 500 else 3000, ndpost = 10, sigest = 1)
      cpu(do.call(bart, c(list(data$x, data$y, monotone = monotone), run)))
    }
    every <- setNames(rep(1, 10), colnames(data$x))
    times <- replicate(3, c(sweeps(NULL), two = sweeps(c(x4 = 1, x5 = 1)), all = sweeps(every)))
    report(paste("Cost of a sweep at", n, "rows"), t(t(times[-1, ]) / times[1, ]))
  }
}

contrasts <- function() {
  data <- friedman(1000)
  new <- as.data.frame(friedman(20000)$x)
  for (y in list(data$y, data$y > 14)) {
    fit <- bart(as.data.frame(data$x), y, verbose = FALSE)
    times <- replicate(3, {
      plain <- cpu(predict(fit, new, interval = "credible", verbose = FALSE))
      rows <- cpu(bart_contrast(fit, list(x4 = 0:1), newdata = new, each = TRUE, verbose = FALSE))
      c(predict = plain, contrast = rows, ratio = rows / plain)
    })
    report(fit$family, times)
  }
}

arguments <- commandArgs(TRUE)
invisible(do.call(arguments[[1]], as.list(arguments[-1])))
