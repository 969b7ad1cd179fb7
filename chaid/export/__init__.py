"""A tree as rules, and as scoring code for other systems. All are written from `Tree.conditions`."""
