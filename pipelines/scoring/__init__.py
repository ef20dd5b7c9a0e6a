"""Every metric, each written once."""
