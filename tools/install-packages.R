# Installs those of the packages named on the command line that R lacks. Fails if any remain.
lacking <- function(packages) Filter(function(name) !nzchar(system.file(package = name)), packages)

stopifnot("R 4.2 or later is needed" = getRversion() >= "4.2")
wanted <- lacking(commandArgs(trailingOnly = TRUE))
if (length(wanted) > 0) {
  if ("@CRAN@" %in% getOption("repos")) {
    utils::chooseCRANmirror(ind = 1, local.only = TRUE)
  }
  suppressWarnings(utils::install.packages(wanted))
}
if (length(lacking(wanted)) > 0) {
  message("This R lacks, and could not install: ", toString(lacking(wanted)))
  quit(status = 1)
}
