"""Selection by a weighted sum of signals, in five stages: check, measure, learn, score, choose.

`workflow` runs them over a corpus, and corank-methods(7) gives the equations and the reasons.
"""
