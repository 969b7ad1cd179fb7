from chaid.dictionary.learning.encoding import Encoded  # noqa: F401
