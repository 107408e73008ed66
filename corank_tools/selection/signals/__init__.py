"""One named number for each candidate or pair. A signal never sees references or judgements."""
