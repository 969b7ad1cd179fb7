"""From tables of sums to a tree: merge each predictor's categories, choose the best predictor, go down a level."""
