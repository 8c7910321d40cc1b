# Unordered classes: a forest for each, and the softmax.

family_multinomial <- function() {
  new_classes_family(
    name = "multinomial",
    title = "multinomial model",
    settings = c("smooth", "linear"),
    claims = function(training) !is.ordered(training$y) && claim_classes(training),
    read = read_classes,
    takes_offset = FALSE,
    forests = function(model) model$classes,
    learn = function(model, data) {
      logs <- log(class_totals(model, data) + 0.5)
      list(center = logs - mean(logs))
    },
    describe = function(model, data) model$learned,
    value_names = function(fit, type, times) fit$classes,
    spans = function(fit) NULL,
    link_scale = "centred log probability",
    known_as = c("multinomial", "logit")
  )
}
