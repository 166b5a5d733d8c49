"""Numerical methods that fit curves to a strip of gains. They know nothing of images, families or rules."""
