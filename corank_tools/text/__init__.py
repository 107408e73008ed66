"""What is known of text: metrics, tokenizers, languages, word lists and markup."""
