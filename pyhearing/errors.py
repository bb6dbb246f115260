"""The one exception that bad input raises."""


class InputError(ValueError):
    """Input or options that cannot be used. The message is one line that names the cause."""
