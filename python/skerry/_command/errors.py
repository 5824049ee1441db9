"""The two ways in which the command gives up. Each message is one sentence for the user."""


class CommandError(Exception):
    """No file can be done."""


class FileError(Exception):
    """One file cannot be done, and the rest go on."""
