"""Choosing among the candidates of a segment, and judging the workers who wrote them."""
