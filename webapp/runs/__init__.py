"""Running jobs on captures, and reviewing their results."""
