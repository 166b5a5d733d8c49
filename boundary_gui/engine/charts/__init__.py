"""A chart is what a family sees of the data: the plane, a horizon or polar strip, or tubes round curves."""
