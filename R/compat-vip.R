# Variable importance for vip's vi() and vip().

#' @exportS3Method vip::vi_model
vi_model.rustbart <- function(object, ...) {
  check_dots_empty(...)
  scores <- importance_scores(object)
  signs <- attr(scores, "signs")
  table <- tidy_table(list(
    Variable = names(scores),
    Importance = as.vector(scores),
    Sign = if (!is.null(signs)) ifelse(signs > 0, "POS", "NEG")
  ))
  structure(table, type = "rustbart", class = c("vi", class(table)))
}
