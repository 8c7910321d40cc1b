#' Group terms
#'
#' Rows that share a school, a patient or a site are alike in ways that the predictors do not
#' explain. A term such as `(1 | school)` in the formula of [bart()] gives each group effects of its
#' own, which add to the trees on the link scale. The syntax and its meaning are those of lme4,
#' which need not be installed. Every family but `"multinomial"` takes group terms.
#'
#' | Term | Gives each group |
#' |---|---|
#' | `(1 \| g)` | An intercept. |
#' | `(1 + t \| g)`, `(t \| g)` | An intercept and a slope, which are correlated. |
#' | `(1 + t \|\| g)` | An intercept and a slope, which are independent. |
#' | `(0 + t \| g)` | A slope alone. For a factor `t`, an intercept at each of its levels. |
#' | `(1 \| a/b)` | Nested intercepts, for `a` and for `b:a`, each `b` within its `a`. |
#' | `(1 \| a) + (1 \| b)` | Crossed intercepts. |
#'
#' The grouping variable is a label whatever its type, and `.` leaves it out of the trees. Slopes
#' are departures from the trend that all groups share, so name `t` among the predictors too, as in
#' `y ~ t + (t | g)`. The trees need at least one predictor, and a group can have up to six effects.
#'
#' These are errors: a missing label or slope variable, a single group, a family with a `sigma` and
#' one row in every group, and any other syntax, such as `ar1(t | g)`.
#'
#' @section What a fit holds:
#' `fit$parameters` has the standard deviation of the intercepts as `sd[g]`, and of the slopes as
#' `sd[g:t]`. Their correlation is `cor[g:t]`, and that of two slopes is `cor[g:t:u]`. As in lme4,
#' an intercept is the effect where `t` is 0. [ranef.rustbart()] gives the effects. Fitted values
#' and `yhat.train` include them.
#'
#' @section Prediction:
#' A row of a known group gets that group's effects. A row whose label is new or missing gets
#' effects that are integrated over the population, so its interval is wider, and a message counts
#' such groups. No random numbers are used: the draws take evenly spaced quantiles of the effects,
#' the same for every new group. So a row's answer depends on no other row. Where new groups must
#' differ from each other, they do: in the averages of [bart_scenarios()], and in
#' `posterior_predict()`.
#'
#' `re.form = NA` sets all effects to zero, and needs no grouping variable in the new rows. That
#' describes a typical group, and leaves the differences between groups out of an interval. A
#' formula such as `~ (1 | g)` keeps only the effects that it names.
#'
#' Partial dependence, scenarios and contrasts average over rows with their groups' effects, unless
#' you give `re.form`. [bart_cv()] holds out whole groups if the formula has one grouping. `loo()`
#' and `simulate()` are about new rows of the same groups.
#'
#' @seealso `vignette("groups")` for an example, and `vignette("model")` for the prior.
#' @examples
#' set.seed(1)
#' fit <- bart(weight ~ Time + Diet + (Time | Chick), ChickWeight, ndpost = 200)
#' fit
#' chicks <- data.frame(Time = 20, Diet = "1", Chick = c("7", "newly hatched"))
#' predict(fit, chicks, interval = "prediction")
#' bart_contrast(fit, list(Diet = c("1", "3")), at = list(Time = 20))
#' @name group-terms
NULL
