# The cases of bench/speed.R for the other models, each beside the fastest package that has it. They
# need dbarts 1.0, stochtree and SoftBart. Each call is one chain of 250 sweeps after 250.
outcomes <- new.env()
sys.source("bench/latent-data.R", outcomes)

our_model <- function(...) suppressMessages(our_fit(..., nskip = 250, ndpost = 250))

beside_dbarts <- function(data, ours, peer = ours) {
  run <- list(n.trees = 200, n.burn = 250, n.samples = 250, n.chains = 1, n.threads = 1)
  # Single precision is its fastest, where it has that.
  run$storage <- if (!identical(peer$family, "multinomial")) "single"
  list(
    ours = \() do.call(our_model, c(alist(data$x, data$y), ours)),
    peer = \() do.call(dbarts::bart, c(alist(data$x, data$y, verbose = FALSE), peer, run))
  )
}

latent_case <- function(family, peer = list(family = family)) {
  \() beside_dbarts(outcomes$simulate_outcome(family, 1e4), list(family = family), peer)
}

# `respond` makes y from a predictor with a standard deviation of about 0.7.
responding <- function(respond) {
  data <- friedman(1e4)
  colnames(data$x) <- paste0("x", 1:10)
  list(x = data$x, y = respond((data$f - mean(data$f)) / 7))
}
noisy <- function(f) f + rnorm(length(f), sd = 0.3)

model_cases <- list(
  "model: gaussian" = latent_case("gaussian"),
  "model: student" = latent_case("student"),
  "model: logit" = latent_case("logit", list(family = "logistic")),
  "model: multinomial" = latent_case("multinomial"),
  "model: ordinal" = latent_case("ordinal"),
  "model: aft" = latent_case("aft"),
  "model: negbin" = \() {
    data <- responding(\(f) rnbinom(length(f), size = 3, mu = 3 * exp(f)))
    beside_dbarts(data, list(family = "negbin"), list(family = "nbinom"))
  },
  "model: ph" = \() {
    data <- responding(\(f) survival::Surv(rexp(length(f), exp(f)), runif(length(f)) < 0.7))
    beside_dbarts(data, list(family = "ph"), alist(family = hazard(breaks = 10)))
  },
  "model: variance" = \() beside_dbarts(responding(noisy), list(variance = TRUE)),
  "model: monotone" = \() beside_dbarts(responding(noisy), list(monotone = c(x4 = 1, x5 = 1))),
  "model: groups" = \() {
    data <- responding(noisy)
    rows <- data.frame(data$x, g = rep(1:500, 20), y = data$y + rnorm(500))
    run <- list(n.trees = 200, n.burn = 250, n.samples = 250, n.thin = 1, n.chains = 1)
    list(
      ours = \() our_model(y ~ . + (1 | g), rows),
      peer = \() {
        given <- alist(y ~ . - g, rows, group.by = rows$g, n.threads = 1, verbose = FALSE)
        do.call(dbarts::rbart_vi, c(given, run))
      }
    )
  },
  "model: causal, beside stochtree" = \() {
    data <- friedman(1000)
    score <- plogis(data$x[, 1] - 0.5)
    rows <- data.frame(data$x, score, z = rbinom(1000, 1, score))
    rows$y <- data$y + rows$z
    run <- list(nskip = 250, ndpost = 250, nchain = 1, nthread = 1, verbose = FALSE)
    sweeps <- list(num_gfr = 0, num_burnin = 250, num_mcmc = 250)
    list(
      ours = \() do.call(rustbart::bart_causal, c(alist(y ~ ., rows, "z", "score"), run)),
      peer = \() {
        given <- alist(data$x, rows$z, rows$y, score, general_params = list(num_threads = 1))
        do.call(stochtree::bcf, c(given, sweeps))
      }
    )
  },
  "model: smooth, beside SoftBart" = \() {
    data <- friedman(1000)
    options <- SoftBart::Opts(num_burn = 250, num_save = 250)
    list(
      ours = \() our_model(data$x, data$y, smooth = TRUE, ntree = 20),
      peer = \() SoftBart::softbart(data$x, data$y, data$x[1:2, ], opts = options, verbose = FALSE)
    )
  }
)

# dbarts 1.0 is faster than 0.9 on plain fits too. These are usual sizes, and our smallest leads.
plain_case <- function(data, nskip = 100, ntree = 200) {
  run <- list(n.trees = ntree, n.burn = nskip, n.samples = 1000, n.chains = 1, n.threads = 1)
  list(
    ours = \() our_fit(data$x, data$y, nskip = nskip, ntree = ntree),
    peer = \() do.call(peer_fit, c(alist(data$x, data$y, storage = "single"), run))
  )
}

plain_cases <- list(
  "fit 100 rows" = \() plain_case(friedman(100)),
  "fit 1,000 rows" = \() plain_case(friedman(1000)),
  "trees: 1, low noise" = \() plain_case(friedman(1e4, sigma = 0.01), 3000, 1),
  "trees: 20, low noise" = \() plain_case(friedman(1e4, sigma = 0.01), ntree = 20),
  # Its default is four chains of 75 trees, side by side.
  "default call, 1,000 rows" = \() defaults(1000),
  "default call, 10,000 rows" = \() defaults(1e4)
)
model_cases[paste0(names(plain_cases), ", beside dbarts 1.0")] <- plain_cases
