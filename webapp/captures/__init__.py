"""The pages and API routes that show captures together with their runs."""
