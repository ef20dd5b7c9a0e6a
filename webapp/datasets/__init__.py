"""Uploads, and the captures that they become."""
