"""Reading and writing photos, geometry and labels."""
