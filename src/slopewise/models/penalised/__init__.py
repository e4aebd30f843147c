"""Ridge, lasso and the elastic net, and the folds that cross-validate them."""
