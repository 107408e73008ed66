"""Signals from pretrained models, which need the extra ``neural``."""
