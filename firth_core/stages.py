"""Progress through a job that has several parts."""

from firth_core.types import Progress


def stage(progress: Progress | None, start: float, end: float) -> Progress | None:
    """Report one part, which takes the whole job from the share `start` to the share `end`."""
    return None if progress is None else lambda share: progress(start + share * (end - start))
