"""Whether a text may be trusted: its faults, their repair, terms and relatedness."""
