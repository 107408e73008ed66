"""mt-export: which rows and texts are written, and in what format."""
