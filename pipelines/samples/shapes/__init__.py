"""Generated libraries of machine parts, with queries and their truth."""
