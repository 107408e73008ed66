"""mt-judge and mt-edit, with the prompts, client, cache and batch files that they share."""
