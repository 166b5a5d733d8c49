"""Find the boundary in a noisy image."""
