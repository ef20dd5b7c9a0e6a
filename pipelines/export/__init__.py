"""Writing an isolation's object, background or masks in the form that another tool takes."""
