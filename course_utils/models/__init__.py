"""Tasks, models, decoding, training, metrics and diagnosis. No widgets and no plots."""
