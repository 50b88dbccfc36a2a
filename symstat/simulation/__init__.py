"""Drawing from a model: how an estimator behaves, and whether the data could have come from the fitted model."""
