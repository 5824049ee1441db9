"""Islands' weights, rotation locks and groups: how they are stored, edited and handed to the library."""
