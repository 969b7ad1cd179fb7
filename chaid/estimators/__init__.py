"""The scikit-learn interfaces. Only this package imports scikit-learn on loading, since that is slow."""
