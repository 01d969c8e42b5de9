"""Finding the commits that explain why some code is the way it is. It knows no store."""
