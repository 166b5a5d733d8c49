"""The picture, with the fit drawn over it."""
