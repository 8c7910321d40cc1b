# A short run on one thread, from a fixed seed and without its messages.
short_fit <- function(..., ntree = 20, ndpost = 100, nskip = 100, nchain = 1) {
  call <- match.call()
  call[[1]] <- quote(bart)
  run <- list(ntree = ntree, ndpost = ndpost, nskip = nskip, nchain = nchain, nthread = 1)
  call[names(run)] <- run
  set.seed(1)
  suppressMessages(eval(call, parent.frame()))
}
