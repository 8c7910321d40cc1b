pick <- function(choices) choices[[sample.int(length(choices), 1)]]

random_text <- function(n) {
  labels <- c("", "NA", "%s", "{x}", "\u00e9", " ", paste0("level", 1:40))
  sample(sample(labels, pick(c(1, 2, 3, 12, 46))), n, replace = TRUE)
}

# Each makes a column that bart() must accept.
column_makers <- list(
  function(n) rnorm(n) * 10^pick(c(-300, 0, 0, 300)),
  function(n) sample(c(-Inf, Inf, NaN, 0, -1.7e308, 1.7e308, 5e-324), n, replace = TRUE),
  function(n) sample(c(-2147483647L, 0:3, 2147483647L), n, replace = TRUE),
  function(n) rep(1, n),
  function(n) runif(n) > 0.5,
  random_text,
  function(n) factor(random_text(n)),
  function(n) addNA(factor(random_text(n), c("", "%s", "unused", "level1"))),
  function(n) ordered(random_text(n)),
  function(n) as.Date("2020-01-01") + sample(100, n, replace = TRUE),
  function(n) as.POSIXct("2020-01-01", tz = "UTC") + runif(n, 0, 1e6),
  function(n) as.difftime(runif(n), units = pick(c("mins", "weeks"))),
  function(n) matrix(rnorm(2 * n), n, 2),
  function(n) I(rnorm(n))
)

random_frame <- function(makers, n) {
  columns <- lapply(makers, function(make) {
    column <- make(n)
    column[runif(length(column)) < pick(c(0, 0, 0, 0.2, 0.9, 1))] <- NA
    column
  })
  new_frame(columns, n)
}

random_makers <- function(makers) {
  count <- sample(5, 1)
  names <- sample(c("a", "b c", "%d", "{y}", "`", "1", "if", "\u00fc"), count)
  stats::setNames(sample(makers, count, replace = TRUE), names)
}

random_fit <- function(x, y) {
  arguments <- if (runif(1) < 0.5) list(x, y) else list(y ~ ., replace(x, "y", list(y)))
  settings <- list(
    ntree = pick(c(1, 5)),
    ndpost = pick(c(1, 7)),
    nskip = pick(c(0, 10)),
    numcut = pick(c(1, 100, 300)),
    usequants = pick(c(NA, TRUE, FALSE)),
    factors = pick(c("auto", "dummies", "subsets")),
    sparse = runif(1) < 0.2,
    weights = if (is.double(y) && runif(1) < 0.3) c(1, 2, rpois(length(y), 1))[seq_along(y)]
  )
  suppressMessages(do.call(bart, c(arguments, settings)))
}

is_finite_by_row <- function(values, rows) NROW(values) == rows && all(is.finite(values))

# Rows with nothing in them may get NA, and are left out.
filled_rows <- function(new) take_rows(new, which(rowSums(!is.na(new)) > 0))

test_that("any data frame of usable columns fits and predicts", {
  for (seed in 1:80) {
    set.seed(seed)
    makers <- random_makers(column_makers)
    n <- pick(c(2, 3, 10, 65, 300))
    x <- random_frame(makers, n)
    fit <- random_fit(x, if (runif(1) < 0.3) seq_len(n) %% 2 == 0 else rnorm(n))
    new <- filled_rows(rev(random_frame(makers, pick(c(0, 1, 70)))))
    intervals <- suppressMessages(predict(fit, new, interval = "credible", new.levels = "missing"))
    expect_true(is_finite_by_row(fitted(fit), n), label = paste("the fit of seed", seed))
    expect_true(is_finite_by_row(intervals, nrow(new)), label = paste("new rows of seed", seed))
    again <- suppressMessages(predict(fit, x))
    expect_equal(again, fitted(fit), tolerance = 1e-5, label = paste("seed", seed))
  }
})

test_that("any other data give a finite result or one of the package's errors", {
  skip_on_cran()
  makers <- c(column_makers, function(n) as.list(seq_len(n)), function(n) complex(n))
  outcome <- function(seed) {
    set.seed(seed)
    chosen <- random_makers(makers)
    n <- pick(c(0, 1, 2, 10, 65, 65))
    y <- if (runif(1) < 0.5) rnorm(n) else random_frame(list(pick(makers)), n)[[1]]
    fit <- random_fit(random_frame(chosen, n), y)
    chosen[[1]] <- pick(c(chosen[1], sample(makers, 1)))
    new <- filled_rows(random_frame(chosen, pick(c(0, 1, 20))))
    if (is_finite_by_row(suppressMessages(predict(fit, new)), nrow(new))) {
      "finite"
    } else {
      paste("seed", seed)
    }
  }
  refused <- function(error) "refused"
  outcomes <- vapply(1:100, function(seed) tryCatch(outcome(seed), rustbart_error = refused), "")
  expect_setequal(outcomes, c("finite", "refused"))
})

test_that("any rows of the training data get their fitted values, or the fit is refused by name", {
  for (package in c("bit64", "data.table", "haven", "hms", "lubridate", "units")) {
    skip_if_not_installed(package)
  }
  start <- as.POSIXct("2020-01-01", tz = "UTC")
  classes <- list(
    identity,
    as.integer,
    I,
    bit64::as.integer64,
    function(v) haven::labelled_spss(replace(v, is.na(v), 9999), na_values = 9999),
    function(v) units::set_units(v, "m", mode = "standard"),
    function(v) as.difftime(v, units = "mins"),
    hms::hms,
    lubridate::seconds_to_period,
    lubridate::dseconds,
    function(v) lubridate::interval(start, start + v),
    function(v) data.table::as.IDate(as.Date(start) + v),
    data.table::as.ITime,
    function(v) start + 3600 * v,
    function(v) letters[v %% 4 + 1],
    function(v) ordered(v %% 3)
  )
  shift <- 300
  bend <- function(v) abs(as.numeric(v) - shift)
  sound <- expression(a, b, a:b, is.na(a), bend(b), scale(as.numeric(a)), factor(b), a * b - a:b)
  other <- expression(log(a), poly(b, 2), splines::ns(a, 2), I(a - b), as.numeric(a - b), rank(a))
  other <- c(other, expression(rev(b), ave(as.numeric(a), b), cumsum(is.na(b)), offset(bend(a))))
  outcome <- function(seed) {
    set.seed(seed)
    column <- function() {
      pick(classes)(replace(sample(999, 30) + 0, runif(30) < pick(c(0, 0.2)), NA))
    }
    data <- new_frame(list(a = column(), b = column(), y = rnorm(30)), 30)
    terms <- sample(c(sound, sound, other), 2)
    formula <- eval(bquote(y ~ .(terms[[1]]) + (.(terms[[2]]))))
    fit <- tryCatch(quick_bart(formula, data, ntree = 5, ndpost = 4), rustbart_error = identity)
    if (inherits(fit, "error")) {
      labels <- c(vapply(terms, deparse1, ""), "offset")
      named <- any(vapply(labels, grepl, NA, conditionMessage(fit), fixed = TRUE))
      return(if (named) "refused" else paste("unnamed at seed", seed))
    }
    saved <- unserialize(serialize(fit, NULL, xdr = runif(1) < 0.5))
    same <- vapply(
      c(1, 4, 30),
      function(count) {
        rows <- sample(30, count, replace = TRUE)
        found <- predict(saved, take_rows(data, rows))
        isTRUE(all.equal(unname(found), unname(fitted(fit)[rows]), tolerance = 1e-5))
      },
      NA
    )
    if (all(same)) "same" else paste("wrong at seed", seed)
  }
  outcomes <- suppressMessages(suppressWarnings(vapply(1:150, outcome, "")))
  expect_setequal(outcomes, c("same", "refused"))
  expect_gt(mean(outcomes == "same"), 0.5)
})
