"""The root of every error that a user's input can cause."""


class FirthError(ValueError):
    """The input cannot be analysed. The message says what to change."""


def check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise FirthError(f"Unknown {name} {value!r}. Choose from {', '.join(choices)}.")
