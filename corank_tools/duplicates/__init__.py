"""mt-dedup: duplicates within a corpus, and its overlap with a test set."""
