"""Carrying labels between photos and a surface."""
