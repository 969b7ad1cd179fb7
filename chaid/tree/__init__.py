"""The grown tree as plain data, and all that is read straight from it."""
