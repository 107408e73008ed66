"""Binary quality labels from post-edits (Turchi and Negri 2014), and predicting them."""
