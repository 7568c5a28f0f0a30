"""Readers of the files in a run's folder, whose formats docs/files.md gives."""
