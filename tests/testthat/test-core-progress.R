skip_if_not_installed("withr")

test_that("a script gets a line every `printevery` sweeps of each chain", {
  skip_if(interactive())
  withr::local_options(cli.progress_show_after = 0)
  progress <- new_progress(TRUE, 1100, "Sweeps", every = 500, parts = 4)
  expect_silent(progress(1999))
  expect_output(progress(2000), "^Sweeps: 500 of 1,100$")
  expect_silent(progress(2001))
  expect_output(progress(4400), "^Sweeps: 1,000 of 1,100$")
})

test_that("a long fit reports its sweeps", {
  skip_if(interactive())
  skip_on_cran()
  withr::local_options(cli.progress_show_after = 0)
  set.seed(1)
  data <- friedman(5000)
  expect_output(
    bart(data$x, data$y, nskip = 1500, ndpost = 4, printevery = 1, nthread = 1),
    "Sweeps: 1 of 1,504"
  )
})

test_that("nothing is reported on request, or inside knitr", {
  expect_null(new_progress(FALSE, 10, "Sweeps"))
  previous <- options(knitr.in.progress = TRUE)
  progress <- new_progress(TRUE, 10, "Sweeps")
  options(previous)
  expect_null(progress)
})

test_that("a short run is silent", {
  withr::local_options(cli.progress_show_after = 1000)
  expect_silent(new_progress(TRUE, 10, "Rows")(10))
})

test_that("the bar closes when its owner returns", {
  run <- function() {
    progress_bar(10, "Sweeps", environment())(3)
    cli::cli_progress_num()
  }
  before <- cli::cli_progress_num()
  expect_identical(suppressMessages(run()), before + 1L)
  expect_identical(cli::cli_progress_num(), before)
})
