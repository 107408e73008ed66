"""A crowd job in rounds: joining them, and what to buy next from whom."""
