"""Learn the schema from the rows that take part, and code them. `learner.py` has the steps in order."""
