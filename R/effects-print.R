#' @rdname rustbart-methods
#' @export
print.rustbart <- function(x, ...) {
  x <- open_fit(x)
  settings <- x$settings
  burn_in <- paste(format_count(unique(range(burn_in_lengths(x)))), collapse = " to ")
  writeLines(c(
    paste("BART", family_of(x)$title, "with", count_of(settings$ntree, "tree")),
    describe_training(x),
    unlist(ask_terms("report", x)),
    sprintf(
      "%s from %s, each of %s after %s of burn-in",
      count_of(length(x$chain), "draw"),
      count_of(length(x$chains), "chain"),
      count_of(settings$ndpost, "sweep"),
      burn_in
    ),
    describe_parameters(x$parameters, family_of(x)$skewed)
  ))
  invisible(x)
}

describe_parameters <- function(parameters, skewed = NULL, most = 12) {
  line <- function(j) {
    name <- colnames(parameters)[[j]]
    if (name %in% skewed) {
      describe_draws(paste("median", name), parameters[, j], stats::median)
    } else {
      describe_draws(name, parameters[, j])
    }
  }
  shown <- seq_len(min(ncol(parameters), most))
  c(
    vapply(shown, line, ""),
    if (ncol(parameters) > most) sprintf("... and %d more in $parameters", ncol(parameters) - most)
  )
}

# The lines that any model's fit prints about its call and data.
describe_training <- function(x) {
  left_out <- c(`missing response` = length(x$na.action), `zero weight` = sum(x$weights == 0))
  left_out <- left_out[left_out > 0]
  c(
    if (!is.null(x$call)) paste("Call:", short_call(x$call)),
    paste0(
      count_of(length(weighted_rows(x)), "row"),
      ", ",
      count_of(length(x$encoding$names), "predictor"),
      paste(
        sprintf("; %s left out for a %s", count_of(left_out, "row"), names(left_out)),
        collapse = ""
      )
    ),
    family_of(x)$describe_response(x)
  )
}

describe_draws <- function(name, draws, centre = mean) {
  if (!is.null(draws)) {
    values <- format(
      c(centre(draws), stats::quantile(draws, c(0.025, 0.975))),
      digits = 3,
      trim = TRUE
    )
    sprintf("%s: %s (95%% interval %s to %s)", name, values[[1]], values[[2]], values[[3]])
  }
}

# One line, also when do.call() has put whole data sets in the call.
short_call <- function(call) {
  call[] <- lapply(call, function(part) {
    if (is.language(part) || length(part) <= 1 && !is.list(part)) {
      part
    } else {
      as.name(class(part)[[1]])
    }
  })
  text <- paste(trimws(deparse(call, width.cutoff = 200, nlines = 2)), collapse = " ")
  if (nchar(text) > 150) paste(substr(text, 1, 146), "...") else text
}
