# Installs those of the packages named on the command line that R lacks. Fails if any remain.
lacking <- function(packages) Filter(function(name) !nzchar(system.file(package = name)), packages)

stopifnot("R 4.2 or later is needed" = getRversion() >= "4.2")
wanted <- lacking(commandArgs(trailingOnly = TRUE))
if (length(wanted) > 0) {
  repos <- getOption("repos")
  repos[repos == "@CRAN@"] <- "https://cloud.r-project.org"
  suppressWarnings(utils::install.packages(wanted, repos = repos))
}
if (length(lacking(wanted)) > 0) {
  message("This R lacks, and could not install: ", toString(lacking(wanted)))
  quit(status = 1)
}
