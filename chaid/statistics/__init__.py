"""The significance tests, in log p, on tables of sums. The tree, the ranking and the single-table tools share them."""
