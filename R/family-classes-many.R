# What the multinomial and ordinal families share. A fit's `y` is the number of each row's class.

# As `new_family()`, with the fields that follow from the response.
new_classes_family <- function(...) {
  new_family(
    defaults = list(k = NA),
    distribution = function(model, times) list(classes = length(model$classes)),
    types = c("response", "link", "class"),
    quantity = function(fit, type, times) paste("probability of", response_label(fit)),
    classify = function(means) max.col(means, "first"),
    decode = function(y, fit) {
      fit$outcome$values[y] %||%
        factor(fit$classes[y], fit$classes, ordered = isTRUE(fit$outcome$ordered))
    },
    encode = function(y, fit, rows) {
      1 + encode_classes(if (is.numeric(y)) number_labels(y) else y, fit, rows)
    },
    residuals = function(fit) class_indicators(fit) - fitted_means(fit),
    describe_response = describe_classes,
    in_sample = function(fit) class_scores(class_outcomes(fit)),
    plot = function(fit, ...) plot_calibration(class_outcomes(fit), seq_along(fit$classes), ...),
    strata = identity,
    loss = log_loss(),
    ...
  )
}

read_classes <- function(training) {
  check_one_column(training)
  name <- training$y_name
  if (is_categorical(training$y)) {
    y <- as_classes(training$y, name, data_numbers(training))
    response <- list(y = as.double(y), classes = levels(y))
  } else {
    y <- as_double(training$y)
    wrong <- !is_count(abs(y))
    if (any(wrong)) {
      abort(paste(
        "{.arg {name}} must be classes or whole numbers,",
        "but {first_row(y, wrong, training$source$rows)}."
      ))
    }
    values <- sort(unique(round(y)))
    response <- list(y = as.double(match(round(y), values)), classes = number_labels(values))
    response$about <- list(values = values)
  }
  if (length(response$classes) < 2) {
    abort("{.arg {name}} has 1 class: {.val {response$classes}}.", i = "A fit needs two or more.")
  }
  response
}

# The same text for a number, whether it is an integer or a double.
number_labels <- function(values) {
  replace(format(values, scientific = FALSE, trim = TRUE, digits = 15), is.na(values), NA)
}

# Whether there are three or more classes. Text has that many for other reasons too, and under
# "auto" those are errors.
claim_classes <- function(training) {
  classes <- if (is_categorical(training$y) && NCOL(training$y) == 1) levels(factor(training$y))
  if (length(classes) < 3) {
    return(FALSE)
  }
  doubt <- doubt_classes(training$y, classes)
  if (!is.null(doubt)) {
    abort(
      "{.arg {training$y_name}} has {length(classes)} classes: {.val {classes}}.",
      i = doubt,
      i = "To fit these classes as they are, give {.code family = \"multinomial\"}."
    )
  }
  TRUE
}

doubt_classes <- function(y, classes) {
  plain <- tolower(trimws(iconv(enc2utf8(classes), "UTF-8", "UTF-8", sub = "byte")))
  numbers <- grepl("^[-+]?[0-9.,]*[0-9](e[-+]?[0-9]+)?$", plain)
  if (is.character(y) && mean(numbers[match(y, classes)]) > 0.5) {
    "It looks like numbers read as text. Convert it to numbers, or to a factor if they are codes."
  } else if ("" %in% plain) {
    "Empty text is a class; make it {.code NA} if it means missing."
  } else if (anyDuplicated(plain)) {
    "Some differ only in case or spaces. Give each class one spelling."
  } else if (length(classes) >= 10) {
    text_advice(classes, length(y) / 2)
  }
}

class_totals <- function(model, data) {
  classes <- factor(as.integer(data$y), seq_along(model$classes))
  vapply(split(row_repeats(data), classes), sum, 0, USE.NAMES = FALSE)
}

class_indicators <- function(fit) 1 * outer(fit$y, seq_along(fit$classes), `==`)

# Two matrices of training rows by classes: the observed `counts`, and the fitted `chances`.
class_outcomes <- function(fit) {
  list(counts = row_repeats(fit) * class_indicators(fit), chances = fitted_means(fit))
}

describe_classes <- function(fit, most = 8) {
  totals <- format_count(round(class_totals(fit, fit)))
  each <- paste0(encodeString(fit$classes, quote = "\""), " (", totals, ")")
  shown <- c(utils::head(each, most), if (length(each) > most) "...")
  link <- if (isTRUE(fit$outcome$ordered)) " < " else ", "
  paste0(length(each), " classes: ", paste(shown, collapse = link))
}
