"""A pack or a check from the settings to the report, at once or in the background. It draws nothing."""
