"""One file for each kind of fault. `checks.faults` lists them, and mt-check(1) states each."""
