"""From checked records to what is handed on: mt-dedup, and the rows of mt-export."""
