# Writes invented.csv and R's answers for it: Rscript answers.R
set.seed(11)
n <- 1400
age <- runif(n, 20, 80)
site <- sample(c("north", "south", "West"), n, TRUE)
dose <- 0.03 * age + rnorm(n)
data <- data.frame(
  id = 1:n, site, sex = sample(c("f", "m"), n, TRUE), age = round(age, 6), dose = round(dose, 7),
  level = round(0.4 * dose - 0.01 * age + (site == "south") + rnorm(n), 7),
  noise = round(rnorm(n), 7), score = round(dose + rnorm(n)))
data$level[sample(30:n, 60)] <- NA
data$score[sample(n, 140)] <- NA
data$sex[sample(n, 20)] <- NA
write.csv(data, "invented.csv", row.names = FALSE, quote = FALSE, na = "")

case <- function(columns, options, one) {
  rows <- if (is.null(options$where)) data else subset(data, eval(str2lang(options$where)))
  pairs <- do.call(rbind, combn(columns, 2, simplify = FALSE, function(pair)
    data.frame(x = pair[1], y = pair[2], one(rows, pair))))
  list(columns = columns, options = options, pairs = cbind(pairs, p_holm = p.adjust(pairs$p_value)))
}

plain <- function(method, last) case(
  c("dose", "level", "noise", "score"), list(method = method, where = paste("id <=", last), level = 0.9),
  function(rows, pair) {
    both <- na.omit(rows[pair])
    test <- suppressWarnings(cor.test(both[[1]], both[[2]], method = method, conf.level = 0.9))
    found <- data.frame(n = nrow(both), estimate = unname(test$estimate), p_value = test$p.value)
    if (method == "kendall") test <- cor.test(both[[1]], both[[2]], method = method, exact = FALSE)
    found$statistic <- unname(test$statistic)
    if (method == "pearson") found[c("conf_low", "conf_high")] <- as.list(test$conf.int)
    found
  })

partial <- function(method, adjust) case(
  c("dose", "noise", "level", "score"), list(method = method, adjust = adjust),
  function(rows, pair) {
    rows <- na.omit(rows[c(pair, all.vars(str2lang(adjust)))])
    if (method == "spearman") rows[] <- lapply(rows, function(v) if (is.numeric(v)) rank(v) else v)
    fit <- lm(paste(pair[2], "~", pair[1], "+", adjust), rows)
    t <- coef(summary(fit))[pair[1], 3:4]
    data.frame(n = nrow(rows), estimate = t[[1]] / sqrt(t[[1]]^2 + fit$df.residual),
               statistic = t[[1]], p_value = t[[2]])
  })

cases <- c(
  lapply(c(6, 1400), plain, method = "pearson"),
  lapply(c(5, 9, 10, 25, 1290, 1291), plain, method = "spearman"),
  lapply(c(5, 12, 49, 50, 1400), plain, method = "kendall"),
  lapply(c("age", "age * sex + site", "log(age) + I(age^2)"), partial, method = "pearson"),
  lapply(c("age", "age + sex + site"), partial, method = "spearman"))
writeLines(paste0("[\n", paste(sapply(cases, jsonlite::toJSON, auto_unbox = TRUE, digits = NA),
                               collapse = ",\n"), "\n]"), "answers.json")
