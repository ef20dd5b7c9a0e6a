"""One module for each geometry format. `pipelines.files.geometry_io` chooses among them."""
