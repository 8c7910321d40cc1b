field <- transform(field_data(), site = gl(12, 5), z = replace(z, 1:5, NA))
intact <- quick_bart(y ~ ., field)
# The missing `x` makes prediction read the grid in R too.
new_rows <- transform(field[1:20, ], x = replace(x, 1, NA))

edits <- list(
  function(part) NULL,
  function(part) part[0],
  function(part) part[-sample.int(length(part) + 1, 1)],
  function(part) utils::head(part, -4),
  function(part) c(part, part),
  function(part) rev(part),
  function(part) unname(part),
  function(part) list(part),
  function(part) unlist(part),
  function(part) as.character(part),
  function(part) if (is.atomic(part)) suppressWarnings(as.double(part)) else sum,
  function(part) if (is.numeric(part)) part + 1L else emptyenv(),
  function(part) if (is.raw(part)) !part else NA,
  function(part) {
    if (!is.numeric(part) || length(part) == 0) {
      return(raw(3))
    }
    values <- c(NA, -1L, 0L, 1L, 1000000L, 2147483647L, -2147483647L)
    replace(part, sample.int(length(part), 1), sample(values, 1))
  }
)

# Edits one part of a nested list, at any depth.
damage <- function(part) {
  if (is.list(part) && runif(1) < 0.85) {
    position <- sample.int(length(part), 1, prob = ifelse(vapply(part, is.list, NA), 5, 1))
    replace(part, position, list(damage(part[[position]])))
  } else {
    sample(edits, 1)[[1]](part)
  }
}

test_that("damaged trees give an error or the right numbers", {
  skip_on_cran()
  expected <- predict(intact, new_rows, draws = TRUE)
  outcome <- function(seed) {
    set.seed(seed)
    fit <- replace(intact, "trees", list(damage(intact$trees)))
    tryCatch(
      if (identical(predict(fit, new_rows, draws = TRUE), expected)) "right" else paste(seed),
      rustbart_error = function(error) {
        if (grepl("damaged", error$message)) "refused" else paste(seed)
      }
    )
  }
  outcomes <- expect_silent(suppressMessages(vapply(1:200, outcome, ""), "rustbart_message"))
  expect_setequal(outcomes, c("refused", "right"))
  expect_gt(mean(outcomes == "refused"), 0.8)
})

test_that("a fit whose sigma or chain no longer matches its draws is refused", {
  skip_on_cran()
  methods <- list(predict, fitted, sigma, simulate, print, plot)
  for (name in c("sigma", "chain")) {
    part <- intact[[name]]
    for (edited in list(NULL, part[-1], c(part, part), as.character(part), replace(part, 2, NA))) {
      for (method in methods) {
        expect_refused(method(replace(intact, name, list(edited))), "no longer matches")
      }
    }
  }
})

test_that("dropping or thinning yhat.train changes no result", {
  for (draws in list(NULL, intact$yhat.train[1:5, ])) {
    fit <- intact
    fit$yhat.train <- draws
    expect_equal(simulate(fit, 3, seed = 1), simulate(intact, 3, seed = 1), tolerance = 1e-6)
  }
})

test_that("the errors say what to do", {
  expect_snapshot({
    refusal(predict(replace(intact, "trees", list(NULL))))
    refusal(predict(replace(intact, "sigma", 1)))
    refusal(predict(replace(intact, "format", 99L)))
  })
})

test_that("trees that were verified once are checked again after an edit, and are not held on to", {
  fit <- quick_bart(mpg ~ wt, mtcars)
  expect_identical(predict(fit, mtcars), predict(fit, mtcars))
  fit$trees$segments[[1]][[1]]$splits[[4]] <- 1L
  expect_refused(predict(fit, mtcars), "damaged")
  expect_refused(predict(fit, mtcars), "damaged")
  gc()
  expect_null(verified$trees)
})
