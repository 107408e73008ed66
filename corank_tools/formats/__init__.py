"""Other programs' files, with a folder for each family."""
