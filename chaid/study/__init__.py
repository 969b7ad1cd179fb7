"""A segmentation study: a tree together with its data, which it touches only through the `Sample` contract."""
