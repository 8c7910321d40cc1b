rows <- mixed_rows()
fit <- quick_bart(y ~ ., rows)

with_fixed_numbers <- function(table, centres = sqrt(seq_len(nrow(table))) - 2) {
  table[c("estimate", "lwr", "upr")] <- list(centres, centres - 0.3, centres + 0.4)
  table
}

test_that("plots keep the caller's layout, margins and coordinates", {
  local_null_device()
  par(mfrow = c(1, 3))
  margins <- par("mar")
  table <- bart_scenarios(fit, list(soil = c("clay", "sand")))
  plot(table, xlim = c(0, 20), xaxs = "i", main = "Mine", xlab = "x", ylab = "y", col = "red")
  expect_identical(par("mfg"), c(1L, 1L, 1L, 3L))
  expect_identical(par("mar"), margins)
  expect_identical(par("usr")[1:2], c(0, 20))
  expect_error(plot(table[0, ]), "no rows")
  expect_error(plot(table[-2]), "removed or renamed")
})

test_that("labels shrink or wrap to fit their room", {
  local_null_device()
  plot.new()
  for (label in c(strrep("long words ", 12), strrep("x", 200))) {
    fitted <- fit_labels(c("a", label), 2, 1)
    expect_lte(fitted$cex * max(strwidth(fitted$labels, "inches")), 2 + 1e-9)
  }
})

test_that("tables look as they did", {
  tables <- list(
    bart_scenarios(fit, list(soil = c("clay", NA), wet = c(FALSE, TRUE), grade = "high")),
    bart_scenarios(fit, list(a = seq(1, 3, 0.5), wet = c(FALSE, TRUE))),
    bart_contrast(fit, list(wet = c(FALSE, TRUE)), list(site = c("a", "b", "c"))),
    bart_contrast(fit, list(a = 1:2), newdata = rows[1:30, ], each = TRUE)
  )
  expect_drawing("scenarios and contrasts", function() {
    par(mfrow = c(2, 2))
    for (table in tables) {
      plot(with_fixed_numbers(table))
    }
  })
})

test_that("importance and interactions look as they did", {
  importance <- with_fixed_numbers(bart_importance(fit, type = "splits")[1:3, ], c(0.5, 0.4, 0.3))
  importance$variable <- c(
    "a",
    "A name that is far too long to go on one line of a margin",
    "%s {x}"
  )
  importance$prior <- c(0.2, 0.6, 0.2)
  interactions <- with_fixed_numbers(bart_interactions(fit)[1:3, ], c(0.5, 0.4, 0.3))
  interactions[c("variable1", "variable2")] <- list(c("a", "a", "b"), c("b", "c", "c"))
  expect_drawing("importance and interactions", function() {
    par(mfrow = c(2, 1))
    plot(importance)
    plot(interactions, top = 2)
  })
})
