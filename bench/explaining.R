# Measures Shapley values, importance and selection. Name the parts to run, or none for all:
#   Rscript bench/explaining.R speed deep ranking level power
library(rustbart)
source("bench/timing.R")
options(mc.cores = 1)

parts <- commandArgs(trailingOnly = TRUE)
wanted <- function(part) length(parts) == 0 || part %in% parts
cpu <- function(call) sum(system.time(call)[1:2])
quiet_bart <- function(...) suppressMessages(bart(..., verbose = FALSE))

# CPU seconds of a fit and of its explanations.
time_fit <- function(seed, data, ..., intervals = FALSE) {
  set.seed(seed)
  c(
    fit = cpu(fit <- quiet_bart(data$x, data$y, ...)),
    shap = cpu(bart_shap(fit, verbose = FALSE)),
    importance = cpu(bart_importance(fit)),
    intervals = if (intervals) cpu(bart_shap(fit, interval = "credible", verbose = FALSE)),
    depth = max(bart_trees(fit, length(fit$chain))$depth)
  )
}

if (wanted("speed")) {
  set.seed(1)
  data <- friedman(10000, 20)
  print(sapply(1:3, time_fit, data, intervals = TRUE))
  print(time_fit(1, data, smooth = TRUE))
  print(time_fit(1, friedman(1000, 20)))
}

# One path must test every one of the columns.
for (columns in c(20, 80)[wanted("deep")]) {
  set.seed(1)
  x <- matrix(rbinom(2000 * columns, 1, 1 - 1 / columns), 2000)
  data <- list(x = x, y = (rowSums(x) == columns) + rnorm(2000, sd = 0.01))
  run <- list(ntree = 1, power = 0, base = 0.5, nskip = 1e5, ndpost = 100, nchain = 1)
  print(c(columns = columns, do.call(time_fit, c(list(1, data, family = "gaussian"), run))))
}

# Each case gives its true variables `x` and a response.
mixed <- function(n) {
  x <- data.frame(a = rnorm(n), flag = runif(n) < 0.3, soil = gl(4, 1, n), b = rexp(n))
  list(x = x, f = x$a + 1.5 * x$flag + c(-1, 0, 0, 1)[x$soil] + sqrt(x$b) * 1.5)
}
cases <- list(
  `Friedman, 500 rows` = function() friedman(500, 5),
  `Friedman, 200 rows` = function() friedman(200, 5),
  `Friedman, 500 rows, sigma 3` = function() friedman(500, 5, sigma = 3),
  `Friedman, 1,000 rows, two classes` = function() within(friedman(1000, 5), y <- y > 14),
  `Mixed types, 500 rows` = function() within(mixed(500), y <- f + rnorm(500))
)
for (name in names(cases)[wanted("ranking")]) {
  runs <- sapply(1:10, function(seed) {
    set.seed(seed)
    data <- cases[[name]]()
    levels <- c(f5 = 5, f8 = 8, f10 = 10, f30 = 30, f150 = 150)
    noise <- lapply(levels, function(count) factor(sample(count, length(data$y), TRUE)))
    fit <- quiet_bart(data.frame(data$x, noise), data$y)
    # The weakest true variable over the strongest noise factor.
    sapply(c("effect", "splits"), function(type) {
      table <- bart_importance(fit, type = type)
      is_noise <- table$variable %in% names(levels)
      min(table$estimate[!is_noise]) / max(table$estimate[is_noise])
    })
  })
  cat(
    name,
    ": right by effect and by splits",
    rowSums(runs > 1),
    "; least margin",
    min(runs[1, ]),
    "\n"
  )
}

if (wanted("level")) {
  any_selected <- sapply(1:200, function(seed) {
    set.seed(seed)
    x <- data.frame(matrix(runif(700), 100), flag = runif(100) < 0.5, gl(5, 20), gl(25, 1, 100))
    any(bart_select(x, rnorm(100), nperm = 19, verbose = FALSE)$selected)
  })
  cat("Pure noise:", sum(any_selected), "of 200 runs select something\n")
}

if (wanted("power")) {
  runs <- sapply(1:20, function(seed) {
    set.seed(seed)
    data <- friedman(500, 100)
    seconds <- cpu(table <- bart_select(data$x, data$y, verbose = FALSE))
    true <- table$variable %in% paste0("x", 1:5)
    c(all = all(table$selected[true]), false = sum(table$selected[!true]), seconds = seconds)
  })
  cat("Friedman: all five in", sum(runs["all", ]), "of 20; false", sum(runs["false", ]), "\n")
  print(summary(runs["seconds", ]))
}
