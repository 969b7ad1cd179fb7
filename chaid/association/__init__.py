"""The χ² toolkit: explain a table, rank predictors, find the redundant, test a rule. All on the tree's own tests."""

from chaid.association.conditional import ConditionalTest, conditional_test
from chaid.association.independence import IndependenceTest, independence_test
from chaid.association.leaves import leaf_tests
from chaid.association.plots import plot_associations, plot_chi_square, plot_ranking, plot_residuals
from chaid.association.ranking import rank_predictors, rank_sample
from chaid.association.redundancy import association_matrix, redundant_predictors
from chaid.association.results import critical_value
from chaid.association.rules import RuleTest, rule_test, rule_test_on

__all__ = [
    "ConditionalTest",
    "IndependenceTest",
    "RuleTest",
    "association_matrix",
    "conditional_test",
    "critical_value",
    "independence_test",
    "leaf_tests",
    "plot_associations",
    "plot_chi_square",
    "plot_ranking",
    "plot_residuals",
    "rank_predictors",
    "rank_sample",
    "redundant_predictors",
    "rule_test",
    "rule_test_on",
]
