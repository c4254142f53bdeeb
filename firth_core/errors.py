"""The root of every error that a user's input can cause."""


class FirthError(ValueError):
    """The input cannot be analysed. The message says what to change."""
