"""`facetry push`: a client of the HTTP API. It needs no Django."""
