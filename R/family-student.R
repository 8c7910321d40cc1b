# Regression with Student-t errors, whose degrees of freedom are learned.

family_student <- function() {
  own <- list(
    name = "student",
    title = "regression with Student-t errors",
    claims = claim_wild,
    robust = TRUE,
    glm = NULL,
    known_as = c("student", "identity"),
    learn = learn_robust_noise,
    plot = plot_robust_intervals,
    loss = robust_loss(),
    renew = NULL
  )
  replace(family_gaussian(), names(own), own)
}

claim_wild <- function(training) {
  if (!is.numeric(training$y) || NCOL(training$y) != 1) {
    return(FALSE)
  }
  rows <- weighted_rows(training)
  y <- as_double(training$y)
  deviations <- median_deviations((y - (training$offset %||% 0))[rows], training$weights[rows])
  wild <- if (all(is.finite(deviations))) is_wild(deviations)
  if (any(wild)) {
    wild <- unexplained(wild, lapply(training_columns(training), `[`, rows))
  }
  if (!any(wild)) {
    return(FALSE)
  }
  tied <- mean(deviations == 0) > 0.5 || length(unique(y[rows[!wild]])) <= 2
  inform_wild(training, rows[wild], y[rows[wild]], tied)
  !tied
}

# The predictors, and any other variables of a formula, such as groups.
training_columns <- function(training) {
  x <- if (is.matrix(training$x)) matrix_columns(training$x) else as.list(training$x)
  others <- as.list(training$variables)[setdiff(names(training$variables), names(x))]
  c(x, Filter(function(column) is.atomic(column) && is.null(dim(column)), others))
}

inform_wild <- function(training, rows, values, tied) {
  labels <- as.character(training$row.names[rows] %||% training$source$rows[rows] %||% rows)
  labels <- cli::cli_vec(paste0(labels, " (", signif(values, 6), ")"), list(`vec-trunc` = 10))
  inform(
    paste(
      "{.arg {training$y_name}} has {length(rows)} wild value{?s} that the predictors do not",
      "explain, in {cli::qty(length(rows))}row{?s} {labels}."
    ),
    i = if (tied) {
      "Check them. The errors stay normal, since Student-t would fit only the commonest value."
    } else {
      "The errors are taken to be Student-t. For normal ones, give {.code family = \"gaussian\"}."
    }
  )
}

# As `learn_noise()`, from the rows that are not far out or that the predictors explain.
learn_robust_noise <- function(model, data) {
  y <- data$y - (data$offset %||% 0)
  distances <- abs(median_deviations(y, NULL))
  far <- distances > far_distance(distances)
  if (any(far)) {
    data <- without_rows(data, which(unexplained(far, encoded_columns(data))))
  }
  learn_noise(model, data)
}

# A wild response would squeeze the others into a corner, so it is only counted.
plot_robust_intervals <- function(fit, plquants, cols, ...) {
  limits <- fit$learned$range + range(fit$offset %||% 0)
  frame <- utils::modifyList(list(xlim = limits, ylim = limits), list(...))
  do.call(plot_intervals, c(list(fit, plquants, cols), frame), quote = TRUE)
  y <- fit$y[weighted_rows(fit)]
  note <- function(count, words, adj) {
    if (count > 0) graphics::mtext(paste(count_of(count, "row"), words), 3, adj = adj, cex = 0.7)
  }
  note(sum(y < frame$xlim[[1]]), "off to the left", 0)
  note(sum(y > frame$xlim[[2]]), "off to the right", 1)
}
