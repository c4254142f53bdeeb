"""From a DataFrame and a `spec` to a `model`: checks, then the `design`, then what is reported."""
