# R's answers for test_rounding_and_digits.py. Run it in this folder.
set.seed(1)
x <- c(0.15, 0.25, 0.35, 2.5, -2.5, 2.675, 1.005, 0, 1e15 + 0.5, 1e-20, 125, 1250,
       (10 * sample(-5000:5000, 60) + 5) / 10^sample(0:4, 60, TRUE))
cases <- expand.grid(x = x, digits = c(-2:3, 15))
figures <- function(v) sprintf("%.17g", v)
write.csv(data.frame(x = figures(cases$x), digits = cases$digits,
                     rounded = figures(round(cases$x, cases$digits))),
          "rounding.csv", row.names = FALSE, quote = FALSE)
