"""From coded rows to small tables of sums, the only thing that the grower sees."""
