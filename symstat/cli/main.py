"""The command group. Each verb's module imports the library only when it runs, so that help is quick."""

import click

import symstat


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(symstat.__version__, prog_name="symstat")
def main() -> None:
    """Derive, explain, compute and check estimators for a distribution written as in a textbook."""
