"""Draws the panel, the status bar and the overlay. It names operators only by their ids."""
