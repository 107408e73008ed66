"""mt-edit: a model post-edits the winner, or a pair's mt."""
