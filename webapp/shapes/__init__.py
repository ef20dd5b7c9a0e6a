"""Libraries of parts, and searching them."""
