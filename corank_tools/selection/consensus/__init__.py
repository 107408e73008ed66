"""Selection by a weighted sum of signals. corank-methods(7) gives the equations."""
