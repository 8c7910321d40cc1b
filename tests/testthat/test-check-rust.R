script <- test_path("..", "..", "tools", "check-rust.sh")
skip_on_os("windows")
skip_if_not(file.exists(script), "The source is not at hand")

# Runs the check where the PATH and cargo's own folder hold stand-ins that print these versions.
check_rust <- function(on_path, in_home = NULL, tar = "exit 0") {
  home <- withr::local_tempdir()
  stand_ins <- function(folder, scripts) {
    dir.create(folder, recursive = TRUE)
    for (name in names(scripts)) {
      writeLines(c("#!/bin/sh", scripts[[name]]), file.path(folder, name))
      Sys.chmod(file.path(folder, name))
    }
  }
  printing <- function(versions) {
    Map(paste, echo = "echo", names(versions), versions) |> setNames(names(versions))
  }
  stand_ins(file.path(home, "bin"), c(printing(on_path), tar = tar))
  if (!is.null(in_home)) {
    stand_ins(file.path(home, ".cargo", "bin"), printing(in_home))
  }
  withr::local_envvar(HOME = home, CARGO_HOME = NA, RUSTC = NA)
  withr::local_path(file.path(home, "bin"))
  said <- suppressWarnings(system2("sh", shQuote(script), stdout = TRUE, stderr = TRUE))
  list(
    passed = is.null(attr(said, "status")),
    said = gsub(home, "~", paste(said, collapse = "\n"), fixed = TRUE)
  )
}

recent <- c(cargo = "1.200.0", rustc = "1.200.0")

test_that("an old cargo, an old rustc and a tar without xz each stop the install", {
  for (name in names(recent)) {
    result <- check_rust(replace(recent, name, "1.99.0"))
    expect_false(result$passed)
    expect_match(result$said, paste("1.100 or later, but found", name, "1.99.0"))
  }
  result <- check_rust(recent, tar = "exit 2")
  expect_false(result$passed)
  expect_match(result$said, "needs xz")
})

test_that("cargo's own folder comes first only when the Rust on the PATH is too old", {
  expect_match(check_rust(c(cargo = "1.75.0", rustc = "1.75.0"), recent)$said, "\n~/.cargo/bin:")
  expect_match(check_rust(recent, recent)$said, "\n~/bin:")
})
