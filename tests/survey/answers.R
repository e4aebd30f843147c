# Writes people.csv, an invented survey, and answers.json, what R's survey package finds in it.
suppressMessages(library(survey))
set.seed(20)
n <- 600
people <- data.frame(stratum = sample(8, n, TRUE))
people$unit <- ifelse(people$stratum <= 2, sample(3, n, TRUE), sample(2, n, TRUE))
place <- rnorm(40)[people$stratum * 3 + people$unit]
people$age <- round(runif(n, 20, 80))
people$sex <- sample(c("f", "m"), n, TRUE)
people$bmi <- round(25 + place + 0.04 * people$age + rnorm(n, 0, 3), 1)
people$sbp <- round(90 + 0.4 * people$age + 0.5 * people$bmi + 4 * place + rnorm(n, 0, 9))
people$w <- round(exp(rnorm(n, 8, 0.6)) * ifelse(people$age > 60, 0.4, 1))
people$bmi[sample(n, 50)] <- NA
# One unit has nobody old, so the domain of the old loses it.
people$age[people$stratum == 3 & people$unit == 1] <- 35
write.csv(people, "people.csv", row.names = FALSE, na = "")

full <- svydesign(~unit, strata = ~stratum, weights = ~w, nest = TRUE, data = people)
unclustered <- svydesign(~1, strata = ~stratum, weights = ~w, data = people)
fitted <- function(design, df) {
  table <- coef(summary(svyglm(sbp ~ bmi + age + sex, design), df.resid = df))
  list(estimate = unname(table[, 1]), std_error = unname(table[, 2]), p_value = unname(table[, 4]))
}
correlated <- function(design, df) {
  means <- svymean(~ sbp + bmi + I(sbp^2) + I(bmi^2) + I(sbp * bmi), design, na.rm = TRUE)
  names(means) <- c("x", "y", "xx", "yy", "xy")
  dimnames(attr(means, "var")) <- list(names(means), names(means))
  r <- svycontrast(means, quote((xy - x * y) / sqrt((xx - x^2) * (yy - y^2))))
  reach <- qt(0.975, df) * SE(r)[[1]] / (1 - r[[1]]^2)
  list(estimate = r[[1]], conf_low = tanh(atanh(r[[1]]) - reach), conf_high = tanh(atanh(r[[1]]) + reach))
}
both <- function(design, df) list(fit = fitted(design, df), corr = correlated(design, df))
answers <- list(
  full = both(full, degf(full)),
  domain = both(subset(full, age >= 60), degf(full)),
  unclustered = both(unclustered, degf(unclustered)),
  mean = svymean(~sbp, full)[[1]], sd = sqrt(svyvar(~sbp, full)[[1]]), men = svymean(~sex, full)[[2]]
)
writeLines(jsonlite::toJSON(answers, auto_unbox = TRUE, digits = NA, pretty = TRUE), "answers.json")
