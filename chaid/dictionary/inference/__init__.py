"""Decide what each column is. What the user says wins over the file, and the file over wording and values.

`roles.py` gives the columns their jobs, and `reading.py` reads one with its scale and order. `exclusions.py` and
`recodes.py` find those that should not be predictors.
"""
