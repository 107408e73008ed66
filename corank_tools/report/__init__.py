"""Scores, tables, figures and the HTML report."""
