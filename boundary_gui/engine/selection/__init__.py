"""From a sample and its settings to the table of fitted models that a rule reads."""
