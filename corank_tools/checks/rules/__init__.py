"""The rules. `checks.faults` runs every `Check` that a file here declares."""
