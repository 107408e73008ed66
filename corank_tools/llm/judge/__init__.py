"""mt-judge: a model scores each translation."""
