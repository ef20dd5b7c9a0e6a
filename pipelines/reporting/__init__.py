"""Reports: one description of a document, and the PDF and spreadsheets that come from it."""
