"""Cameras and captures, and finding them in a folder."""
