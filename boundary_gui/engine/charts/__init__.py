"""Charts: a position u along the boundary and v across it, for every pixel."""
