"""Scoring as a PMML 4.4 TreeModel."""

from chaid.export.pmml.document import export_pmml

__all__ = ["export_pmml"]
