"""What a workflow counts as it goes, in whichever process that is."""

from collections import Counter
from dataclasses import dataclass


@dataclass
class Tally:
    """A subclass declares the counts. Each field is an integer or a Counter."""

    def add(self, other: "Tally") -> None:
        for name, value in vars(other).items():
            if isinstance(value, Counter):
                getattr(self, name).update(value)
            else:
                setattr(self, name, getattr(self, name) + value)
