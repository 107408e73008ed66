"""Tables, parallel text, n-best lists, TMX and the papers' corpora."""
