"""The parts of reading a table that people wrote: its layout, its numbers, and what its columns mean."""
