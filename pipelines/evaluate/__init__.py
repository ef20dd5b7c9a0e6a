"""`facetry evaluate`: results and their truth in, a report out."""
