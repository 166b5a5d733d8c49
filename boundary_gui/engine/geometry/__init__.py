"""Curves, the regions that they bound, and sums over those. Nothing here knows of noise or of models."""
