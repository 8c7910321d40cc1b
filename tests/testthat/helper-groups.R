# Rows in 12 schools of 2 classes each, and a `rater` who crosses them. `private` is a property of
# the school, and each school has its own slope in `time`.
school_rows <- function() {
  set.seed(4)
  rows <- data.frame(
    school = rep(LETTERS[1:12], each = 10),
    class = rep(1:2, each = 5),
    rater = rep_len(c("p", "q", "r"), 120),
    time = 0:4,
    x = runif(120),
    private = rep(c(FALSE, TRUE), each = 60)
  )
  by_school <- function(sd) rep(rnorm(12, sd = sd), each = 10)
  signal <- 2 * rows$x + rows$private + by_school(2) + (1 + by_school(0.5)) * rows$time
  rows$y <- signal + rnorm(120, sd = 0.5)
  rows
}

# A short, seeded fit.
fit_groups <- function(formula, data = school_rows(), ..., ndpost = 40) {
  force(data)
  set.seed(1)
  bart(formula, data, ..., ntree = 10, ndpost = ndpost, nskip = 30, nchain = 2, nthread = 1)
}
