"""People, roles, tokens, label classes, and the one access check."""
