from chaid.dictionary.learning.sampling import sampled_rows  # noqa: F401
