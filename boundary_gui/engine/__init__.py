"""The statistics, on numpy and scipy alone: no Qt, no files."""
