"""The open document and its fit, and the ways in and out: opening, saving, exporting and recovery."""
