library(testthat)
library(rustbart)

test_check("rustbart")
