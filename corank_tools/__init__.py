"""Select the best of several translations, and label MT output from its post-edits."""

__version__ = "0.1.0"
