"""Readers, exporters and the project file. No widgets."""
