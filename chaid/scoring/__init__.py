"""Score a file: its rows, unchanged, with the model's columns added."""
