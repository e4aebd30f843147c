# Writes visits.csv (invented) and answers.json. Run it in this folder.
set.seed(1)
sizes <- rep(c(1, 2, 4, 6), 15); id <- rep(seq_along(sizes), sizes); n <- length(id)
d <- data.frame(id, site = id %% 12, visit = sequence(sizes), arm = c("a", "b", "c")[id %% 3 + 1],
  x = round(rnorm(n) + rnorm(60)[id], 2), w = round(runif(n, 0.5, 3), 1),
  dose = sample(c(0.01, 0.1, 0.3, 1, 3, 10, 100), n, TRUE))
d$y <- round(3 * rnorm(60)[id] + d$x + 0.3 * d$visit + rnorm(n), 2)
d$response <- round(100 / (1 + c(a = 0.3, b = 1, c = 2)[d$arm] / d$dose) + rnorm(n, 0, 6), 1)
write.csv(d, "visits.csv", row.names = FALSE)

dummies <- lm(y ~ x + visit + factor(id), d); slopes <- c("x", "visit"); k <- length(coef(dummies))
errors <- function(v) unname(sqrt(diag(v))[slopes])
repeated <- subset(d, id %in% id[duplicated(id)])
weighted <- lm(y ~ x + visit + factor(id), repeated, weights = w)
cr2 <- clubSandwich::coef_test(dummies, "CR2", cluster = d$site, coefs = slopes)
d$g <- factor(d$arm); start <- list(bottom = 0, top = 100, EC50 = 1, hill = 1)
curves <- function(shared) {
  own <- setdiff(names(start), shared); start[own] <- lapply(start[own], rep, 3)
  if ("EC50" %in% own) start$EC50 <- c(0.3, 1, 2)
  model <- response ~ bottom + (top - bottom) / (1 + (EC50 / dose)^hill)
  model[[3]] <- do.call(substitute, list(model[[3]], sapply(own, function(p) call("[", as.name(p), quote(g)))))
  nls(model, d, lapply(start, function(v) v + 0.01), control = list(tol = 1e-6))
}
left <- resid(lm(cbind(x, y) ~ visit + factor(id), d))
jsonlite::write_json(list(
  classical = errors(vcov(dummies)),
  HC1 = errors(sandwich::vcovHC(dummies, "HC1")),
  weighted_HC3 = errors(sandwich::vcovHC(weighted, "HC3")),
  CR1_across = errors(sandwich::vcovCL(dummies, d$dose, type = "HC1")),
  # Intercepts inside clusters cost no degrees of freedom, as in fixest.
  CR1_inside = errors(sandwich::vcovCL(dummies, d$id, type = "HC1") * (n - k) / (n - 3)),
  CR2 = cr2$SE, CR2_p = cr2$p_Satt,
  same = unname(sapply(names(start), function(p) anova(curves(p), curves(NULL))$`F value`[2])),
  adjusted_r = cor(left)[1, 2]
), "answers.json", digits = NA, auto_unbox = TRUE, pretty = TRUE)
