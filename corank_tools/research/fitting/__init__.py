"""Fit the weights that ship with the package, and measure them on corpora left out of the fit."""
