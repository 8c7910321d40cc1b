# Errors, messages, and values in words. Templates are cli's inline markup; users' text enters only
# as values.

# Signals a `rustbart_error` from the function that the user called.
abort <- function(..., .envir = parent.frame()) {
  rlang::abort(format_lines(c(...), .envir), class = "rustbart_error", call = entry_frame())
}

inform <- function(..., .envir = parent.frame()) {
  rlang::inform(format_lines(c(...), .envir), class = "rustbart_message")
}

format_lines <- function(templates, envir) {
  vapply(templates, cli::format_inline, "", .envir = envir, USE.NAMES = FALSE) |>
    stats::setNames(names(templates))
}

# The outermost running function of this package.
entry_frame <- function() {
  package <- environment(entry_frame)
  for (frame in seq_len(sys.nframe())) {
    if (identical(environment(sys.function(frame)), package)) {
      return(sys.frame(frame))
    }
  }
}

# A few words for any value, however large.
describe <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.function(x)) {
    "a function"
  } else if (is.atomic(x) && length(x) == 1 && !is.object(x)) {
    if (is.character(x)) encodeString(x, quote = "\"") else format(x)
  } else if (is.atomic(x) && !is.object(x) && is.null(dim(x))) {
    sprintf("a %s vector of length %.0f", mode(x), length(x))
  } else {
    sprintf("an object of class <%s>", class(x)[[1]])
  }
}

format_count <- function(count) {
  format(count, big.mark = ",", scientific = FALSE, trim = TRUE)
}

format_bytes <- function(bytes) {
  format(structure(bytes, class = "object_size"), units = "auto", standard = "SI")
}

count_of <- function(count, noun) {
  paste0(format_count(count), " ", noun, ifelse(count == 1, "", "s"), recycle0 = TRUE)
}

percent <- function(shares) {
  ifelse(is.na(shares), "NA", sprintf("%.0f%%", 100 * shares))
}
