# Writes data/ and answers.json. Run from this folder: Rscript answers.R
# Needs car, clubSandwich, emmeans, jsonlite, lmtest, MASS and sandwich.
suppressMessages({library(splines); library(car); library(lmtest); library(sandwich); library(emmeans)})
options(warn = -1)

# Public data: Anscombe (1973); Davis (1990), from carData; Allison and Cicchetti (1976), from MASS.
keep <- function(name, table) write.csv(table, sprintf("data/%s.csv", name), row.names = FALSE, na = "", quote = FALSE)
keep("anscombe", anscombe); keep("davis", carData::Davis[1:3]); keep("mammals", MASS::mammals)

# Invented data, with gaps, an empty cell and unequal clusters.
set.seed(11); n <- 140
d <- data.frame(age = round(runif(n, 20, 80)), dose = round(rlnorm(n, 1, 0.6), 2), bmi = round(rnorm(n, 26, 4), 1),
                sex = sample(c("F", "M"), n, TRUE), arm = sample(c("high", "low", "placebo"), n, TRUE),
                stage = sample(1:4, n, TRUE, 4:1), site = sample(letters[1:15], n, TRUE, 15:1 + 4),
                w = round(runif(n, 0.3, 4), 2), times = sample(1:3, n, TRUE), day = sample(n))
d$stage[d$stage == 4 & d$arm == "low"] <- 3
d$sbp <- round(with(d, 100 + 0.4 * age + 3 * log(dose) + 4 * (sex == "M") + rnorm(15, 0, 3)[factor(site)] + rnorm(n, 0, 4 + age / 12)), 1)
d$bmi[c(5, 40, 77)] <- NA; d$dose[c(9, 40)] <- NA
keep("trial", d)
d <- read.csv("data/trial.csv", stringsAsFactors = TRUE)

cases <- list()
add <- function(formula, options, expect) cases[[length(cases) + 1]] <<- list(formula = formula, options = options, expect = expect)
model <- function(formula, weights = NULL, data = d) do.call(lm, list(as.formula(formula), data, weights = if (!is.null(weights)) data[[weights]]))
table_of <- function(...) data.frame(..., row.names = NULL)
test_of <- function(test) list(statistic = unname(test$statistic), p_value = unname(test$p.value))
coefficients_of <- function(m, v = vcov(m)) table_of(term = names(coef(m)), estimate = coef(m), std_error = sqrt(diag(v))[names(coef(m))])
weighted <- function(weights, ...) c(list(...), if (!is.null(weights)) list(weights = weights))

for (formula in c(
  "sbp ~ arm:sex", "sbp ~ 0 + age:arm + sex", "sbp ~ 0 + age + arm:sex + factor(stage)", "sbp ~ sex + arm:age + arm:bmi",
  "sbp ~ arm * sex * age - arm:sex", "sbp ~ (age + arm + sex)^3", "sbp ~ arm / sex / age", "sbp ~ age %in% arm + arm",
  "sbp ~ (age + bmi):(sex + arm)", "sbp ~ site * age + arm", "sbp ~ site * sex + site:poly(age, 2)", "sbp ~ factor(stage) * arm",
  "sbp ~ poly(age, 2):poly(day, 2) + sex", "sbp ~ ns(dose, 3) * sex + bmi", "sbp ~ ns(age, knots = c(35, 50, 65), Boundary.knots = c(25, 75))",
  "sbp ~ 0 + ns(age, 5, intercept = TRUE)", "sbp ~ bs(age, df = 6) + bs(bmi, degree = 1, knots = 25)", "sbp ~ bs(dose, degree = 2, df = 4)",
  "sbp ~ ns(age, 1) + poly(day, 1)", "sbp ~ ns(log(dose), 4)", "sbp ~ cut(age, 3) + cut(bmi, c(-Inf, 25, 30, Inf), right = FALSE)",
  "sbp ~ cut(age, c(20, 40, 70), include.lowest = TRUE)", "sbp ~ cut(dose, c(0, 2, 100), labels = c('small', 'large'))",
  "sbp ~ relevel(arm, 'placebo') + relevel(factor(stage), ref = 3)", "sbp ~ factor(stage, levels = c(3, 1, 2), labels = c('c', 'a', 'b'))",
  "sbp ~ scale(bmi, scale = FALSE) * scale(dose) + I(scale(age)^2)", "sbp ~ I(age - mean(age)) * sex + log(dose, 2)",
  "sbp ~ I(sex == 'M' & age > 50) + I(arm %in% c('low', 'high')) + ifelse(bmi > 30 | stage > 2, 'risk', 'fine')",
  "sbp ~ I(-age^2 / 100) + abs(bmi - 25) + sin(2 * pi * day / 7) + atan(dose) + log1p(stage)", "sbp ~ ifelse(age > 75, NA, age) + is.na(bmi)",
  "sbp ~ age + I(2 * age) + sex + I(sex == 'M') + bmi", "sqrt(sbp) ~ 0 + arm + offset(age / 100)"
)) {
  m <- model(formula)
  add(formula, NULL, list(n = nobs(m), coefficients = coefficients_of(m), model = list(sigma = sigma(m), aic = AIC(m), bic = BIC(m))))
}

for (weights in list(NULL, "w")) {
  formula <- "sbp ~ age + arm + sex"; m <- model(formula, weights)
  for (se in paste0("HC", 0:3)) add(formula, weighted(weights, se = se), list(coefficients = coefficients_of(m, vcovHC(m, se))))
  add(formula, weighted(weights, se = "HAC", order = "day"), list(coefficients = coefficients_of(m, NeweyWest(m, lag = 4, order.by = d$day, prewhite = FALSE))))
  add(formula, weighted(weights, se = "CR1", cluster = "site"), list(coefficients = coefficients_of(m, vcovCL(m, d$site, type = "HC1"))))
  v <- clubSandwich::vcovCR(m, d$site, "CR2"); t <- clubSandwich::coef_test(m, v)
  joint <- clubSandwich::Wald_test(m, clubSandwich::constrain_zero(2:5), v, test = "HTZ")
  add(formula, weighted(weights, cluster = "site"), list(coefficients = table_of(std_error = t$SE, p_value = t$p_Satt), model = list(statistic = joint$Fstat, p_value = joint$p_val)))
  within <- model("sbp ~ age + site", weights); t <- clubSandwich::coef_test(within, "CR2", cluster = d$site)
  add("sbp ~ age + site", weighted(weights, cluster = "site"), list(coefficients = table_of(std_error = c(NA, t$SE[2], rep(NA, 14)), p_value = c(NA, t$p_Satt[2], rep(NA, 14)))))

  for (formula in c("sbp ~ factor(stage) * arm + ns(age, 3)", "sbp ~ age * sex * arm", "sbp ~ age + I(2 * age) + site")) {
    m <- model(formula, weights)
    for (type in 1:2) {
      a <- if (type == 1) anova(m) else suppressMessages(Anova(m))
      a <- a[c(attr(terms(m), "term.labels"), "Residuals"), ]; a$Df[is.na(a$Df)] <- 0
      add(formula, weighted(weights, anova = type), list(anova = table_of(df = a$Df, sum_sq = a$`Sum Sq`, p_value = a$`Pr(>F)`)))
    }
  }
  m <- model("sbp ~ age * arm + sex", weights); a <- suppressMessages(Anova(m, vcov. = vcovHC(m, "HC3")))
  add("sbp ~ age * arm + sex", weighted(weights, se = "HC3"), list(anova = table_of(statistic = a$F, p_value = a$`Pr(>F)`)))
  h <- linearHypothesis(m, c("age:armlow = age:armplacebo", "(Intercept) + 50 * age = 120"), vcov. = vcovHC(m, "HC3"))
  add("sbp ~ age * arm + sex", weighted(weights, se = "HC3", test = c("age:armlow = age:armplacebo", "(Intercept) + 50 * age = 120")), list(hypothesis = list(statistic = h$F[2], p_value = h$`Pr(>F)`[2])))
  centred <- transform(d, age = age - mean(age)); contrasts(centred$arm) <- contr.sum(3); contrasts(centred$sex) <- contr.sum(2)
  a <- Anova(model("sbp ~ age * arm * sex", weights, centred), type = 3)[-1, ]
  add("sbp ~ age * arm * sex", weighted(weights, anova = 3), list(anova = table_of(sum_sq = a$`Sum Sq`, p_value = a$`Pr(>F)`)))

  m <- model("sbp ~ arm * sex + poly(age, 2) + arm:day", weights); grid <- suppressMessages(emmeans(m, "arm")); pairs <- summary(pairs(grid, reverse = TRUE), infer = TRUE)
  add("sbp ~ arm * sex + poly(age, 2) + arm:day", weighted(weights, means = "arm", balanced = TRUE),
      list(means = table_of(estimate = summary(grid)$emmean, std_error = summary(grid)$SE), contrasts = table_of(p_value = pairs$p.value, conf_low = pairs$lower.CL)))
  s <- summary(emtrends(model("sbp ~ age * day + sex", weights), "day", var = "age", at = list(day = c(10, 100))))
  add("sbp ~ age * day + sex", weighted(weights, slopes = "age", by = "day=10,100"), list(slopes = table_of(estimate = s$age.trend, std_error = s$SE)))

  formula <- "sbp ~ log(dose) + ns(age, 2) + arm * sex"; m <- model(formula, weights); v <- suppressMessages(vif(m))
  add(formula, weighted(weights), list(vif = table_of(gvif = v[, 1]), tests = list(shapiro_wilk = test_of(shapiro.test(weighted.residuals(m)))),
      rows = table_of(row = as.integer(names(resid(m))), leverage = hatvalues(m), studentized = rstudent(m), cooks_distance = cooks.distance(m),
                      dffits = dffits(m), dfbetas_armlow = dfbetas(m)[, "armlow"])[1:12, ]))
}
m <- model("sbp ~ age + site", data = d[order(d$day), ])
add("sbp ~ age + site", list(order = "day"), list(tests = list(durbin_watson = test_of(dwtest(m, alternative = "two.sided")), breusch_pagan = test_of(bptest(m)), reset = test_of(resettest(m)))))

writeLines(c("[", paste(vapply(cases, jsonlite::toJSON, "", auto_unbox = TRUE, digits = I(12), na = "null", null = "null"), collapse = ",\n"), "]"), "answers.json")
