"""The function behind each signal. `signals.catalogue` names and describes them."""
