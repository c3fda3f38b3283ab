class InputError(ValueError):
    """An invalid input or option. The message names the cause and how to correct it."""
