"""The controls to the right of the picture."""
