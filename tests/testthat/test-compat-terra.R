skip_on_cran()
skip_if_not_installed("terra")

test_that("a raster with a factor layer and empty cells is predicted block by block", {
  data <- field_data()
  fit <- quick_bart(y ~ x + soil, data)
  # The raster's codes are in another order than the fit's levels.
  labels <- data.frame(id = 1:4, soil = c("sand", "clay", "loam", "absent"))
  sea <- 1:20
  raster <- terra::rast(nrows = 6, ncols = 10, nlyrs = 2, crs = "", names = c("soil", "x"))
  terra::values(raster) <- cbind(match(data$soil, labels$soil), data$x) +
    ifelse(1:60 %in% sea, NA, 0)
  raster <- terra::categories(raster, 1, labels)
  blocks <- list(steps = 3, progress = 0)
  found <- terra::values(terra::predict(raster, fit, interval = "credible", wopt = blocks))
  expected <- predict(fit, data, interval = "credible")
  expected[sea, ] <- NA
  expect_equal(found, expected, ignore_attr = TRUE)
  classes <- quick_bart(y > 3 ~ x + soil, data)
  expect_equal(
    c(terra::values(terra::predict(raster, classes, type = "class", wopt = blocks))),
    replace(as.integer(predict(classes, data, "class")), sea, NA)
  )
})
