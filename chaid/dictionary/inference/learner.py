from chaid.dictionary.learning.learner import Learned, Learner  # noqa: F401
