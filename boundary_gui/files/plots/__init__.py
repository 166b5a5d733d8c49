"""Plots as plain values, which the window shows too, and the page that matplotlib draws them on."""
