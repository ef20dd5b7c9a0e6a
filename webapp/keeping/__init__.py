"""Backups, the checker, the bin, and moving whole projects."""
