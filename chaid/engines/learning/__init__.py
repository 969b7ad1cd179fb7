"""Small summaries of whole columns, from which the core's own rules learn what they would from every row."""
