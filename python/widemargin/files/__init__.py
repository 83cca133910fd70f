"""Data files, model files and range files."""
