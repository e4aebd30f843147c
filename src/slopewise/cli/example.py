"""slopewise example"""

from pathlib import Path

import click

from slopewise.cli.screen import wrote
from slopewise.quoting import shell_words
from slopewise.study.files import copy_example


@click.command("example", no_args_is_help=True)
@click.argument("name")
@click.argument("folder", default=".", type=click.Path(path_type=Path, readable=False))
def command(name: str, folder: Path) -> None:
    """Copy an example study and its data, to start your own from.

    NAME is trial, a randomised trial, or cohort, an observational study. The copies go in FOLDER,
    or else in this one. No file is replaced.

    \b
    slopewise example trial
    slopewise example cohort my-study
    """
    study, data = map(str, copy_example(name, folder))
    wrote([study, data])
    click.echo("Next: " + shell_words(["slopewise", "run", study, "--report", "paper.docx"]))
