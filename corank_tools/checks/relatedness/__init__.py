"""Whether a text translates this source at all, learnt from the user's own pairs."""
