"""XLIFF 1.2 and 2.x, with what Phrase and Trados add to them."""
