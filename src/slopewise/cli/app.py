"""slopewise app"""

import threading
import webbrowser

import click


@click.command("app")
@click.argument("data", required=False)
@click.option("--no-browser", is_flag=True, help="Print the address, but do not open it.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="NUMBER",
    help="Listen on this port, in place of any free one.",
)  # fmt: skip
@click.option(
    "--upload-limit", type=click.IntRange(1), default=200, metavar="MB",
    help="Refuse larger uploads: 200 unless told.",
)  # fmt: skip
def command(data: str | None, no_browser: bool, port: int, upload_limit: int) -> None:
    """Open the browser app. It runs on this computer, and no data leaves it.

    DATA is a file to start with, or an example such as example:birthwt.

    \b
    slopewise app
    slopewise app births.xlsx
    """
    from slopewise.app.server import serve

    def ready(address: str) -> None:
        click.echo(f"slopewise is at {address}\nKeep this window open. Ctrl-C stops the app.")
        if not no_browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(data, port, upload_limit, ready)
