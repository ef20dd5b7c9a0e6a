"""Sizing ore fragments: results, cameras and alerts."""
