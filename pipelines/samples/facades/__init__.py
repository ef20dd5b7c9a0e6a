"""Photos of facades whose every length is known."""
