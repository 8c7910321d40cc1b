field <- field_data()

test_that("a fit holds none of the workspace", {
  fit_beside <- function(ballast) {
    force(ballast)
    power <- 2
    even <- function(x, n) if (n == 0) x^power else odd(x, n - 1)
    odd <- function(x, n) {
      ballast <- n
      even(x, ballast)
    }
    log <- ballast
    formula <- y ~ even(x, 1) + log(z) + vapply(x, function(ballast) ballast, 0)
    arguments <- list(formula, field, ntree = 2, ndpost = 4, nskip = 0)
    fits <- list(
      quick_bart(formula, field, weights = z, subset = x > 0, offset = z),
      do.call(bart, arguments),
      do.call(update, list(do.call(bart, arguments), . ~ . + soil, data = field)),
      quick_bart(model.frame(formula, field)[-1], field$y)
    )
    length(serialize(fits, NULL))
  }
  expect_lt(fit_beside(numeric(1e6)) - fit_beside(0), 1e5)
})

test_that("functions and constants keep their values from the time of the fit", {
  shift <- 0.5
  z <- function(value) {
    shift <- shift / 2
    abs(value - shift)
  }
  smooth <- approxfun(c(0, 1), c(5, 6))
  fit <- quick_bart(y ~ z(x) + z(z) + I(x > shift) + smooth(x), field)
  shift <- 100
  z <- NULL
  restored <- unserialize(serialize(fit, NULL))
  expect_equal(predict(restored, field), fitted(fit), tolerance = 1e-6)
})

test_that("a saved fit works in a new session, whatever its workspace holds", {
  skip_without_sessions()
  bend <- function(value) sin(pi * value)
  curve <- splinefun(1:5 / 5, c(1, 3, 2, 5, 4))
  use <- function(fit, data) {
    grDevices::pdf(NULL)
    on.exit(grDevices::dev.off())
    plot(fit)
    list(
      predict(fit, data, draws = TRUE),
      predict(fit, data, interval = "credible"),
      fitted(fit),
      residuals(fit),
      sigma(fit),
      nobs(fit),
      simulate(fit, seed = 1),
      deparse(formula(fit)),
      labels(terms(fit)),
      dim(model.frame(fit)),
      utils::capture.output(fit)
    )
  }
  environment(use) <- globalenv()
  fits <- list(
    quick_bart(y ~ bend(x) + log(z) + splines::ns(z, 2) + curve(x) + soil, field),
    quick_bart(y > 3 ~ ., field)
  )
  file <- tempfile(fileext = ".rds")
  on.exit(unlink(file))
  saveRDS(fits, file)
  restore <- function(file, use, data) {
    loadNamespace("rustbart")
    list2env(list(pi = 3, log = exp, bend = cos), globalenv())
    lapply(readRDS(file), use, data)
  }
  expect_identical(in_new_session(restore, file, use, field), lapply(fits, use, field))
})

test_that("a name is free unless the code is sure to have bound it", {
  variables <- function(code) free_names(list(substitute(code)))$variables
  expect_setequal(variables(d$x[, i] + splines::ns(z)), c("d", "i", "z"))
  expect_setequal(variables(function(a, b = a + c, d) a * b * e), c("c", "e"))
  expect_setequal(variables(c(z <- z + 1, w <- 2, w)), "z")
  expect_setequal(variables(c(if (a) b <- 1, if (a) d <- 1 else d <- 2, b, d)), c("a", "b"))
  expect_setequal(
    variables(
      for (i in rows) {
        total <- total + i
      }
    ),
    c("rows", "total")
  )
  expect_setequal(variables(c(function() z <- 1, z)), "z")

  replaced <- free_names(expression(label(x)[1] <- make(k)(2)))
  expect_setequal(replaced$variables, c("x", "k"))
  expect_setequal(replaced$functions, c("<-", "[", "[<-", "label", "label<-", "make"))
})

test_that("a fit holds no column that it does not use", {
  d <- cbind(field, person = sprintf("PRIVATE-%02d", 1:60))
  text <- as.matrix(d[c("soil", "person")])
  settings <- list(shift = 0.5, key = "PRIVATE")
  rates <- data.frame(soil = levels(d$soil), rate = 1:3, owner = "PRIVATE")
  centred <- function(v) v - mean(d$x)
  rate <- function(of) rates[match(of, rates$soil), "rate"]
  fits <- list(
    quick_bart(d$y ~ d$x + log(d[, 2]) + text[, 1], weights = d$z),
    quick_bart(y ~ centred(x) + rate(soil) + I(x > settings$shift), d),
    quick_bart(y ~ . - person, d, x.test = d),
    do.call(bart, list(y ~ x, d, x.test = d, ntree = 2)),
    bart_cv(d$y ~ d$x + scale(d$z), grid = list(ntree = 2), ndpost = 4),
    bayes_ridge(d[["y"]] ~ d[["x"]])
  )
  for (fit in fits) {
    expect_length(grepRaw("PRIVATE", serialize(fit, NULL)), 0)
  }
  restored <- unserialize(serialize(fits[[2]], NULL, xdr = FALSE))
  expect_equal(predict(restored, field), fitted(fits[[2]]), tolerance = 1e-6)
  expect_refused(update(fits[[4]], ntree = 3), "does not store")
})
