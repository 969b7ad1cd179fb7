"""The χ² toolkit: explain a table, rank predictors, find the redundant, test a rule. All on the tree's own tests."""

from chaid.association.ranking import rank_predictors, rank_sample

__all__ = ["rank_predictors", "rank_sample"]
