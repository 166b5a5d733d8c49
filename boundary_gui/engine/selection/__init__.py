"""Fits of a chosen family, size or rule: a survey of the data, a ladder of sizes, and the assembled fit."""
