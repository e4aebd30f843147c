# Rscript answers.R writes trial.csv, an invented three-arm trial, and R's answers about it.
library(splines); library(sandwich); library(lmtest)
set.seed(11); n <- 150
d <- data.frame(arm = sample(c("placebo", "low", "high"), n, TRUE, c(0.45, 0.3, 0.25)),
                sex = sample(c("female", "male"), n, TRUE), age = round(runif(n, 30, 80)),
                before = round(rnorm(n, 140, 12), 1), site = paste0("s", 1:n %% 15),
                w = round(runif(n, 0.5, 3), 2))
d$after <- round(with(d, 60 + 0.5 * before - 4 * (arm == "low") - 9 * (arm == "high") +
                        (age - 55)^2 / 60 + rnorm(n, 0, 8)), 1)
d$crp <- round(exp(d$age / 50 + rnorm(n, 0, 0.6)), 2)
d$after[c(3, 9, 40, 41, 77, 120)] <- NA; d$age[c(5, 9, 60)] <- NA; d$sex[c(7, 8)] <- NA
write.csv(d, "trial.csv", row.names = FALSE, na = "")

d$arm <- factor(d$arm, c("placebo", "high", "low"))
rows <- d[!is.na(d$after) & !is.na(d$age), ]
line <- function(fit, term, v = vcov(fit)) unname(coeftest(fit, v)[term, c(1, 2, 4)])
f <- function(small, large) unname(unlist(anova(small, large)[2, c("F", "Pr(>F)")]))

last <- lm(after ~ arm + before + ns(age, 2), rows)
male <- lm(after ~ arm * relevel(factor(sex), "male") + before + ns(age, 2), rows)
dunnett <- summary(multcomp::glht(last, multcomp::mcp(arm = "Dunnett")),
                   multcomp::adjusted(abseps = 1e-9, maxpts = 1e7))$test$pvalues
trial <- list(
  first = line(lm(after ~ arm + before, rows), "armlow"), last = line(last, "armlow"),
  male = line(male, "armlow"), overall = f(update(last, . ~ . - arm), last),
  interaction = f(lm(after ~ arm + sex + before + ns(age, 2), rows), male),
  baseline_slopes = f(last, update(last, . ~ . + arm:before)), dunnett = as.vector(dunnett),
  randomised = as.vector(table(d$arm)), analysed = as.vector(table(rows$arm)),
  mean = as.vector(tapply(rows$after, rows$arm, mean)), sd = as.vector(tapply(rows$after, rows$arm, sd)))

rows$group <- cut(rows$age, quantile(rows$age, 0:3 / 3), c("Q1", "Q2", "Q3"), include.lowest = TRUE)
rows$score <- ave(rows$age, rows$group, FUN = median)
k <- quantile(rows$age, c(0.05, 0.35, 0.65, 0.95))
bent <- lm(after ~ ns(age, knots = k[2:3], Boundary.knots = k[c(1, 4)]) + before, rows, weights = w)
grouped <- lm(after ~ group + before, rows, weights = w)
straight <- lm(after ~ age + before, rows, weights = w); none <- update(straight, . ~ before)
shape <- list(
  top = line(grouped, "groupQ3"), robust = line(grouped, "groupQ3", vcovHC(grouped, "HC3")),
  trend = f(none, update(none, . ~ . + score)), curve = f(none, bent), nonlinearity = f(straight, bent),
  sizes = as.vector(table(rows$group)),
  at_first_knot = unname(-diff(predict(bent, data.frame(age = c(k[1], median(rows$age)), before = 0)))))

p <- c(0.01, 0.04, 0.03, 0.005, NA, 0.6, 0.04)
adjusted <- list(p = p, holm = p.adjust(p, "holm"), fdr = p.adjust(p, "BH"))
writeLines(jsonlite::toJSON(list(trial = trial, shape = shape, adjusted = adjusted), digits = NA,
                            pretty = TRUE, na = "null"), "answers.json")
