# Writes stacked.csv, invented rows that mice imputed, and answers.json, what mice pools from them.
# D1 needs the mitml package.
suppressMessages(library(mice))
set.seed(8)
n <- 60
people <- data.frame(age = round(rnorm(n, 50, 10)), arm = factor(sample(c("a", "b", "c"), n, TRUE)))
people$bmi <- round(20 + 0.1 * people$age + rnorm(n, 0, 3), 1)
people$sbp <- round(70 + 0.5 * people$age + people$bmi + 6 * (people$arm == "c") + rnorm(n, 0, 8))
for (name in c("arm", "bmi", "sbp")) people[sample(n, 11), name] <- NA
drawn <- mice(people, m = 6, printFlag = FALSE)
write.csv(complete(drawn, "long", include = TRUE), "stacked.csv", row.names = FALSE, na = "")

fits <- with(drawn, lm(sbp ~ age + bmi + arm))
pooled <- pool(fits)
table <- summary(pooled, conf.int = TRUE)
joint <- function(smaller, larger = fits) {
  test <- D1(larger, smaller)$result
  list(statistic = test[1], df = test[2], df_residual = test[3], p_value = test[4])
}
scalar <- function(of) {
  each <- sapply(fits$analyses, of)
  one <- pool.scalar(each[1, ], each[2, ], n, 5)
  list(fit = one$qbar, std_error = sqrt(one$t), conf_low = one$qbar - qt(0.975, one$df) * sqrt(one$t))
}
answers <- list(
  coefficients = list(
    estimate = table$estimate, std_error = table$std.error, df = table$df, p_value = table$p.value,
    conf_low = table$`2.5 %`, fraction_missing = pooled$pooled$fmi,
    monte_carlo_error = sqrt(pooled$pooled$b / 6)
  ),
  complete_rows = unname(coef(lm(sbp ~ age + bmi + arm, people))),
  r_squared = pool.r.squared(fits)[1],
  arm = joint(with(drawn, lm(sbp ~ age + bmi))),
  overall = joint(with(drawn, lm(sbp ~ 1))),
  prediction = scalar(function(fit) {
    found <- predict(fit, data.frame(age = 40, bmi = 30, arm = "c"), se.fit = TRUE)
    c(found$fit, found$se.fit^2)
  }),
  robust_bmi = scalar(function(fit) {
    x <- model.matrix(fit); bread <- solve(crossprod(x))
    meat <- crossprod(x * resid(fit) / (1 - hatvalues(fit)))
    c(coef(fit)["bmi"], (bread %*% meat %*% bread)["bmi", "bmi"])
  })
)
writeLines(jsonlite::toJSON(answers, digits = NA, auto_unbox = TRUE, pretty = TRUE), "answers.json")
