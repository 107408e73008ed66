"""The HTML pages, and the figures of the papers."""
