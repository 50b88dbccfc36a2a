"""`symstat serve`."""

import signal
from importlib.util import find_spec

import click


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port.")
@click.option(
    "--workers", type=click.IntRange(1, 64), help="How many requests run at once.  [default: 3 to 6, by cores]"
)
@click.option(
    "--allow-host", "hosts", metavar="NAME", multiple=True, help="A name under which your proxy offers the page."
)
@click.option("--open", "opens", is_flag=True, help="Open the page in a browser.")
def serve(port: int, workers: int | None, hosts: tuple[str, ...], opens: bool) -> None:
    """Serve a page to solve, check and fit in a browser, on this machine only.

    \b
    Examples:
      symstat serve --open
      symstat serve --port 8080 --workers 8
    """
    if not all(map(find_spec, ("flask", "psutil", "waitress"))):
        raise click.UsageError('The page needs the extra "web": pip install "symstat[web]".')

    from symstat.web.server import Server

    # A service manager's request to stop is taken as Ctrl-C, so that the workers end too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    server = Server(port, workers, hosts)
    click.echo(f"Serving on {server.address} (Ctrl-C stops it)")
    if opens:
        click.launch(server.address)
    server.run()
