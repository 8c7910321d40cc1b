# The cases of bench/speed.R. Each is a function that makes its data and returns the calls to time.

our_fit <- function(..., nchain = 1, nthread = 1) {
  rustbart::bart(..., nchain = nchain, nthread = nthread, verbose = FALSE)
}
peer_fit <- function(...) dbarts::bart(..., verbose = FALSE)

# Both packages on the same arguments. dbarts' k is fixed, so ours is too.
fits <- function(data, ndpost = 1000, nskip = 100, ..., levels = NULL) {
  list(
    ours = function() our_fit(data$x, data$y, ndpost = ndpost, nskip = nskip, k = 2, ...),
    peer = function() peer_fit(data$x, data$y, ndpost = ndpost, nskip = nskip, ...),
    levels = levels
  )
}

altered <- function(n, x = identity, y = identity, ...) {
  data <- friedman(n, ...)
  list(x = x(data$x), y = y(data$y))
}

as_factors <- function(x) data.frame(lapply(data.frame(x), cut, 6))

predictions <- function(rows, ours, peer = identity, repeats = 1, levels = NULL) {
  data <- friedman(1000)
  new <- friedman(rows)$x
  fit <- our_fit(data$x, data$y, nskip = 100)
  other <- peer_fit(data$x, data$y, keeptrees = TRUE)
  list(
    ours = function() {
      for (i in seq_len(repeats)) {
        ours(fit, new, nthread = 1, verbose = FALSE)
      }
    },
    peer = function() {
      for (i in seq_len(repeats)) {
        peer(predict(other, new))
      }
    },
    levels = levels
  )
}

defaults <- function(n, ours = function(data) rustbart::bart(data$x, data$y, verbose = FALSE)) {
  data <- friedman(n)
  list(ours = function() ours(data), peer = function() peer_fit(data$x, data$y))
}

# For features that dbarts lacks, the peer is our own plain fit.
beside_plain <- function(n, variant, p = 10, ndpost = 1000) {
  data <- friedman(n, p)
  changed <- variant(data)
  list(
    ours = function() do.call(our_fit, c(changed, nskip = 100, ndpost = ndpost)),
    peer = function() our_fit(data$x, data$y, nskip = 100, ndpost = ndpost)
  )
}

# Every case runs at the processor's best instruction level, and some at these too.
lower <- rustbart:::rust_instruction_levels()[-1]
avx2 <- intersect(lower, "avx2")
draws <- function(...) predict(..., draws = TRUE)

cases <- list(
  "fit 50 rows" = \() fits(friedman(50)),
  "fit 100 rows" = \() fits(friedman(100), levels = avx2),
  "fit 1,000 rows" = \() fits(friedman(1000), levels = lower),
  "fit 10,000 rows" = \() fits(friedman(1e4), levels = lower),
  "fit 10,000 rows, no yhat.train" = \() fits(friedman(1e4), keeptrainfits = FALSE, levels = lower),
  "fit 100,000 rows" = \() fits(friedman(1e5), 200, 100, levels = avx2),
  "huge: 1,000,000 rows" = \() fits(friedman(1e6), 40, 40, levels = avx2),
  "huge: 5,000,000 rows, 20 trees" = \() fits(friedman(5e6), 10, 20, ntree = 20),
  "probit 10,000 rows" = \() fits(altered(1e4, y = \(y) as.numeric(y > 14)), levels = avx2),
  "probit, rare events" = \() fits(altered(5000, y = \(y) as.numeric(y > 26))),
  "shape: 1 column" = \() fits(altered(2000, \(x) x[, 4, drop = FALSE])),
  "shape: 1,000 columns" = \() fits(friedman(500, 1000), sigest = 5),
  "shape: 10,000 columns" = \() fits(friedman(500, 1e4), sigest = 5),
  "shape: binary columns" = \() fits(altered(2000, round, p = 40)),
  "shape: tied columns" = \() fits(altered(2000, \(x) round(4 * x))),
  "shape: factors" = \() fits(altered(2000, as_factors)),
  "shape: weights" = \() fits(friedman(2000), weights = runif(2000, 0.5, 2)),
  "shape: 1,000 cuts" = \() fits(friedman(2000), numcut = 1000),
  "trees: 1" = \() fits(friedman(1e4), ntree = 1),
  "trees: 1, low noise" = \() fits(friedman(1e4, sigma = 0.01), 1000, 3000, ntree = 1),
  "trees: 20" = \() fits(friedman(1e4), ntree = 20),
  "trees: 20, low noise" = \() fits(friedman(1e4, sigma = 0.01), ntree = 20),
  "trees: 200, low noise" = \() fits(friedman(3000, sigma = 0.01)),
  "trees: 2,000" = \() fits(friedman(1000), 200, ntree = 2000),
  "loop: 1,000 small fits" = \() {
    one <- fits(friedman(50), 100, 50, ntree = 20)
    lapply(one[c("ours", "peer")], function(fit) {
      function() {
        for (i in 1:1000) {
          fit()
        }
      }
    })
  },
  "loop: 2,000 steps of a sampler" = \() {
    data <- friedman(1000)
    offsets <- replicate(20, rnorm(1000, sd = 0.1), simplify = FALSE)
    ours <- rustbart::bart_sampler(data$x, data$y)
    control <- dbarts::dbartsControl(
      n.trees = 200,
      n.chains = 1,
      n.threads = 1,
      updateState = FALSE
    )
    peer <- dbarts::dbarts(data$x, data$y, control = control)
    steps <- list(
      ours = function(offset) {
        ours$set(offset = offset)
        ours$step()
        ours$fitted()
      },
      peer = function(offset) {
        peer$setOffset(offset)
        peer$run(0, 1)
      }
    )
    lapply(steps, function(step) \() lapply(rep(offsets, 100), step))
  },
  "predict: x.test of 20,000 rows" = \() fits(friedman(500), 300, x.test = friedman(2e4)$x),
  "predict: 10,000 rows, draws" = \() predictions(1e4, draws, levels = avx2),
  "predict: 10,000 rows, means" = \() predictions(1e4, predict, colMeans, levels = avx2),
  "predict: 2,000 rows, intervals" = \() {
    predictions(2000, \(...) predict(..., interval = "credible"), \(f) {
      apply(f, 2, quantile, c(0.025, 0.975))
    })
  },
  "predict: 20 rows" = \() predictions(20, predict, colMeans),
  "predict: one row, 1,000 times" = \() {
    predictions(1, predict, colMeans, 1000, levels = avx2)
  },
  "default call, 1,000 rows" = \() defaults(1000),
  "default call on one thread" = \() {
    defaults(1000, \(data) rustbart::bart(data$x, data$y, nthread = 1, verbose = FALSE))
  },
  "default call, 10,000 rows" = \() defaults(1e4),
  "default call, formula" = \() {
    defaults(1000, \(data) rustbart::bart(y ~ ., data.frame(data$x, y = data$y), verbose = FALSE))
  },
  "default call, parsnip" = \() {
    model <- parsnip::set_engine(parsnip::bart("regression"), "rustbart")
    defaults(1000, \(data) parsnip::fit_xy(model, data.frame(data$x), data$y))
  },
  "cross-validation beside xbart" = \() {
    data <- friedman(1000)
    grid <- list(k = c(1, 3), ntree = c(50, 200))
    list(
      ours = \() {
        rustbart::bart_cv(
          data$x,
          data$y,
          grid,
          ndpost = 500,
          nskip = 200,
          nchain = 1,
          nthread = 1,
          verbose = FALSE
        )
      },
      peer = \() {
        dbarts::xbart(
          data$x,
          data$y,
          n.samples = 500,
          n.reps = 1,
          n.burn = rep(200, 3),
          n.threads = 1,
          n.trees = grid$ntree,
          k = grid$k
        )
      }
    )
  },
  "sparse beside wbart" = \() {
    data <- friedman(1000, 100)
    list(
      ours = \() our_fit(data$x, data$y, sparse = TRUE, nskip = 100),
      peer = \() capture.output(invisible(BART::wbart(data$x, data$y, sparse = TRUE)))
    )
  },
  "own: two threads beside one" = \() {
    data <- friedman(1e4)
    lapply(c(ours = 2, peer = 1), \(nthread) {
      \() our_fit(data$x, data$y, nchain = 4, nthread = nthread)
    })
  },
  "own: one chain on two threads, 1,000,000 rows" = \() {
    data <- friedman(1e6)
    lapply(c(ours = 2, peer = 1), \(nthread) {
      \() our_fit(data$x, data$y, nskip = 50, ndpost = 50, keeptrainfits = FALSE, nthread = nthread)
    })
  },
  "own: 20% missing" = \() beside_plain(1e4, \(d) list(replace(d$x, runif(1e5) < 0.2, NA), d$y)),
  "own: a 500-level factor" = \() {
    beside_plain(1e4, \(d) {
      list(data.frame(d$x[, -5], x5 = factor(sample(500)[ceiling(500 * d$x[, 5])])), d$y)
    })
  },
  "own: weights" = \() beside_plain(1e4, \(d) list(d$x, d$y, weights = runif(1e4, 0.5, 2))),
  "own: learned k" = \() beside_plain(1e4, \(d) list(d$x, d$y, k = NA)),
  "own: sparse, 10,000 columns" = \() beside_plain(500, \(d) list(d$x, d$y, sparse = TRUE), 1e4),
  "own: formula, 100,000 x 50" = \() {
    beside_plain(1e5, \(d) list(y ~ ., data.frame(d$x, y = d$y)), 50)
  }
)
