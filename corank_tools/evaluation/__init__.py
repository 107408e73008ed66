"""Scoring systems: protocols, scoreboards and significance."""
