"""How good each worker is, what each did, and whose work deserves a look."""
