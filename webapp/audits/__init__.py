"""Sign-off by random sample, and the project dashboard."""
