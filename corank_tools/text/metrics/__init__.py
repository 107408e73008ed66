"""Text-to-text measures. The modules that start with _ are compiled."""
