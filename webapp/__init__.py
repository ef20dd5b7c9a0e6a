"""The Django project and the `facetry` command."""
