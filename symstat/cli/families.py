"""`symstat families`."""

import json

import click

import symstat


@click.command()
@click.argument("name", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print the list as JSON.")
def families(name: str | None, as_json: bool) -> None:
    """List the named families, or describe one.

    \b
    Examples:
      symstat families
      symstat families Gamma
    """
    found = symstat.families(name)
    click.echo(json.dumps(found.to_dict(), indent=2) if as_json else str(found))
