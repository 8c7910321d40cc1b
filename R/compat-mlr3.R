# The learners "regr.rustbart" and "classif.rustbart". Their classes are made when mlr3 loads, so
# that rustbart needs neither it nor R6.

register_learners <- function() {
  mlr3::mlr_learners$add("regr.rustbart", learner_class("regr"))
  mlr3::mlr_learners$add("classif.rustbart", learner_class("classif"))
}

# R6 binds these in a class's methods.
utils::globalVariables(c("self", "private", "super"))

learner_class <- function(task_type) {
  regression <- task_type == "regr"
  parent <- if (regression) mlr3::LearnerRegr else mlr3::LearnerClassif
  R6::R6Class(
    if (regression) "LearnerRegrRustbart" else "LearnerClassifRustbart",
    inherit = parent,
    public = list(
      initialize = function() {
        super$initialize(
          id = paste0(task_type, ".rustbart"),
          param_set = learner_parameters(regression),
          predict_types = c("response", if (regression) "se" else "prob"),
          feature_types = c(
            c("logical", "integer", "numeric", "character", "factor", "ordered"),
            c("POSIXct", "Date")
          ),
          properties = c(
            c("importance", "missings", "new_levels", "weights"),
            if (!regression) c("twoclass", "multiclass")
          ),
          packages = "rustbart",
          label = "Bayesian Additive Regression Trees",
          man = "rustbart::rustbart-ecosystem"
        )
      },
      importance = function() {
        importance_scores(self$model %||% abort("No model stored: train the learner first."))
      }
    ),
    private = list(
      .train = function(task) {
        settings <- self$param_set$get_values(tags = "train")
        fit_learner(task_features(task), task$truth(), private$.get_weights(task), settings)
      },
      .predict = function(task) predict_task(self$model, task, self$predict_type)
    )
  )
}

learner_parameters <- function(regression) {
  count <- function(lower, ...) paradox::p_int(lower, ..., tags = "train")
  number <- function(...) paradox::p_dbl(0, ..., tags = "train")
  flag <- function(...) paradox::p_lgl(..., tags = "train")
  noise <- list(
    sigest = number(),
    sigdf = number(default = 3),
    sigquant = number(1, default = 0.9),
    variance = flag(default = FALSE)
  )
  parameters <- list(
    ntree = count(1),
    k = number(special_vals = list(NA)),
    power = number(special_vals = list(NA)),
    base = number(1, special_vals = list(NA)),
    ndpost = count(1, default = 1000),
    nskip = count(0),
    keepevery = count(1, default = 1),
    nchain = count(1, default = 4),
    numcut = count(1),
    usequants = flag(special_vals = list(NA)),
    sparse = flag(),
    smooth = flag(default = FALSE),
    linear = flag(),
    monotone = paradox::p_uty(tags = "train"),
    family = paradox::p_uty(tags = "train"),
    factors = paradox::p_fct(c("auto", "dummies", "subsets"), default = "auto", tags = "train"),
    # mlr3 runs resamples in parallel itself, and expects a learner to start with one thread.
    nthread = paradox::p_int(1, init = 1L, tags = c("train", "threads"))
  )
  do.call(paradox::ps, c(parameters, if (regression) noise))
}

task_features <- function(task) {
  as.data.frame(task$data(cols = task$feature_names))
}

predict_task <- function(fit, task, predict_type) {
  check_wrapped_comparison()
  rows <- task_features(task)
  if (predict_type == "prob") {
    list(prob = by_class(predict_learner(fit, rows), fit, task$class_names))
  } else if (predict_type == "se") {
    predicted <- predict_learner(fit, rows, se.fit = TRUE)
    list(response = unname(predicted$fit), se = unname(predicted$se.fit))
  } else {
    type <- if (is.null(fit$classes)) "response" else "class"
    list(response = as.vector(predict_learner(fit, rows, type = type)))
  }
}
