# Repeats the simulations of Chipman, George and McCulloch on Friedman's function, with n = 100 and
# sigma = 1, and draws the figures of docs/experiments.md.
source("bench/timing.R")
library(rustbart)

figure <- function(name, width, height, draw) {
  png(file.path("docs", "figures", paste0(name, ".png")), width, height, units = "in", res = 100)
  on.exit(dev.off())
  par(mar = c(4.2, 4.2, 2, 1))
  force(draw)
}

# Predictions at `new` from the row of `grid` with the best five-fold cross-validation error.
# `method(x, y, new, ...)` gives a column for each value of any setting that it can scan in one fit.
tuned <- function(method, grid) {
  function(x, y, new) {
    run <- function(row, x, y, new) {
      as.matrix(do.call(method, c(list(x, y, new), grid[row, , drop = FALSE])))
    }
    folds <- split(seq_along(y), sample(rep_len(1:5, length(y))))
    errors <- lapply(seq_len(nrow(grid)), function(row) {
      Reduce(
        `+`,
        lapply(folds, function(out) colSums((run(row, x[-out, ], y[-out], x[out, ]) - y[out])^2))
      )
    })
    best <- which.min(vapply(errors, min, 0))
    run(best, x, y, new)[, which.min(errors[[best]])]
  }
}

methods <- list(
  `Linear regression` = function(x, y, new) cbind(1, new) %*% lm.fit(cbind(1, x), y)$coefficients,
  MARS = tuned(
    function(x, y, new, ...) predict(earth::earth(x, y, ...), new),
    expand.grid(degree = 1:2, penalty = c(1, 3, 5))
  ),
  `Neural net` = tuned(
    function(x, y, new, ...) {
      net <- nnet::nnet(x, (y - mean(y)) / sd(y), linout = TRUE, trace = FALSE, maxit = 200, ...)
      mean(y) + sd(y) * predict(net, new)
    },
    expand.grid(size = c(3, 8), decay = c(0.001, 0.01, 0.1))
  ),
  `Random forest` = tuned(
    function(x, y, new, ...) predict(randomForest::randomForest(x, y, ntree = 200, ...), new),
    data.frame(mtry = c(3, 5, 10))
  ),
  Boosting = tuned(
    function(x, y, new, ...) {
      model <- gbm::gbm.fit(
        x,
        y,
        distribution = "gaussian",
        n.trees = 800,
        n.minobsinnode = 5,
        verbose = FALSE,
        ...
      )
      predict(model, new, n.trees = c(50, 100, 200, 400, 800))
    },
    expand.grid(interaction.depth = c(1, 2, 4), shrinkage = c(0.02, 0.1))
  ),
  BART = function(x, y, new) predict(bart(x, y, verbose = FALSE), new),
  `BART-cv` = function(x, y, new) predict(bart_cv(x, y, "authors", verbose = FALSE), new),
  `BART-cv, our grid` = function(x, y, new) predict(bart_cv(x, y, verbose = FALSE), new)
)

compare_methods <- function() {
  errors <- t(sapply(1:50, function(seed) {
    set.seed(seed)
    train <- friedman(100)
    test <- friedman(1000)
    vapply(methods, function(method) rmse(method(train$x, train$y, test$x), test$f), 0)
  }))
  print(round(apply(errors, 2, quantile, c(0.25, 0.5, 0.75)), 2))
  figure("methods", 7, 3.6, {
    par(mar = c(4.2, 9.5, 1, 1))
    boxplot(
      errors,
      horizontal = TRUE,
      las = 1,
      xlab = "RMSE against the true f",
      col = ifelse(grepl("BART", colnames(errors)), "#56B4E9", "grey90")
    )
  })
}

trace_sigma <- function() {
  set.seed(1)
  train <- friedman(100)
  sigma <- sapply(c(200, 1), function(ntree) {
    fit <- bart(train$x, train$y, ntree = ntree, nchain = 1, verbose = FALSE)
    c(fit$first.sigma, fit$sigma)
  })
  print(round(apply(sigma[-(1:100), ], 2, quantile, c(0.05, 0.5, 0.95)), 2))
  figure("sigma", 7, 3.6, {
    colours <- c("#0072B2", "#D55E00")
    matplot(
      sigma,
      type = "l",
      lty = 1,
      col = colours,
      ylim = c(0, 6),
      xlab = "Sweep",
      ylab = "sigma"
    )
    abline(h = 1, lty = 2)
    legend(
      "topright",
      c("200 trees", "1 tree", "truth"),
      col = c(colours, "black"),
      lty = c(1, 1, 2),
      horiz = TRUE,
      bty = "n"
    )
  })
}

interval_panel <- function(fit, data, title) {
  f <- as.data.frame(predict(fit, data$x, interval = "credible", level = 0.9))
  plot(
    data$f,
    f$fit,
    xlim = c(0, 30),
    ylim = c(0, 30),
    type = "n",
    xlab = "True f",
    ylab = "90% interval",
    main = title,
    font.main = 1
  )
  abline(0, 1, lty = 2)
  segments(data$f, f$lwr, data$f, f$upr, col = "#0072B2")
  cat(sprintf(
    "%-32s RMSE %.2f, coverage %.2f, width %.1f\n",
    title,
    rmse(f$fit, data$f),
    mean(f$lwr <= data$f & data$f <= f$upr),
    mean(f$upr - f$lwr)
  ))
}

add_noise_columns <- function() {
  set.seed(1)
  sets <- list(`in sample` = friedman(100, 1000), new = friedman(100, 1000))
  figure("dimensions", 10, 7.2, {
    par(mfrow = c(3, 4))
    for (p in c(20, 100, 1000)) {
      data <- lapply(sets, function(set) replace(set, "x", list(set$x[, seq_len(p)])))
      for (sparse in c(FALSE, TRUE)) {
        fit <- bart(data[[1]]$x, data[[1]]$y, sparse = sparse, verbose = FALSE)
        titles <- paste0("p = ", p, if (sparse) ", sparse", ", ", names(data))
        Map(interval_panel, list(fit), data, titles)
      }
    }
  })
}

trace_sigma()
add_noise_columns()
compare_methods()
