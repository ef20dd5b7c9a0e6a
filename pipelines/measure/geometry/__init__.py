"""The default method: the wall's plane from its lines or a known rectangle, with no network."""
