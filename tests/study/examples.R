# Makes the trial's data from the survival package, and prints the answers in test_examples.py.
# Run from the project's root. cohort.csv is columns of causaldata::nhefs, with their codes named.
visits <- survival::pbcseq
first <- visits[visits$day == 0, ]
year <- visits[abs(visits$day - 365) <= 90, ]
year <- year[order(abs(year$day - 365)), ]
year <- year[match(first$id, year$id), ]
trial <- data.frame(
  id = first$id, arm = ifelse(first$trt == 1, "penicillamine", "placebo"),
  age = round(first$age, 1), sex = ifelse(first$sex == "f", "female", "male"),
  stage = c("I or II", "I or II", "III", "IV")[first$stage],
  albumin0 = first$albumin, albumin1 = year$albumin,
  bilirubin0 = first$bili, bilirubin1 = year$bili
)
write.csv(trial, "src/slopewise/examples/trial.csv", row.names = FALSE, na = "", quote = FALSE)

robust <- function(model, term) {
  print(c(coef(model)[term], sqrt(sandwich::vcovHC(model, "HC3")[term, term])), digits = 10)
}
trial$arm <- relevel(factor(trial$arm), "placebo")
robust(lm(log(bilirubin1) ~ arm + log(bilirubin0) + age + sex + stage, trial), "armpenicillamine")
robust(lm(albumin1 ~ arm + albumin0 + age + sex + stage, trial), "armpenicillamine")

cohort <- na.omit(read.csv("src/slopewise/examples/cohort.csv"))  # knots are of those analysed
others <- "splines::ns(age, 3) + sex + race + education + weight + years + exercise + cigarettes"
robust(lm(paste("gain ~ quit +", others), cohort), "quityes")
