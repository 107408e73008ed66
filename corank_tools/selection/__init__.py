"""Choosing among candidates: co-ranking, the baselines, and our own selector, consensus."""
