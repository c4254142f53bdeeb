"""The simulated cohort that the app opens with."""

from importlib.resources import files

from firth_core.data.modelling.spec import ModelSpec


def example_cohort() -> bytes:
    """A CSV file of simulated patients, in which every one with faecal peritonitis died."""
    return files(__package__).joinpath("simulated-cohort.csv").read_bytes()


EXAMPLE_SPEC = ModelSpec("died", ("age", "sex", "diabetes", "peritonitis"), per={"age": 10})
"""A worked model for `example_cohort`."""
