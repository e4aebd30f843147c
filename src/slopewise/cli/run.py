"""slopewise run"""

import click

from slopewise.cli.progress import showing_progress, stage
from slopewise.cli.screen import check_outputs, show, show_record, tell, wrote
from slopewise.document.rewording import reworded
from slopewise.request.base import Request
from slopewise.request.options import options_of
from slopewise.request.output import Output
from slopewise.results.output import write_report
from slopewise.study.mistakes import as_key
from slopewise.study.result import Plan

_HELP = {name: spec.help for name, spec in (options_of(Output) | options_of(Request)).items()}


@click.command("run", no_args_is_help=True)
@click.argument("study", metavar="STUDY.toml")
@click.option("--report", "reports", metavar="FILE", multiple=True, help=_HELP["report"])
@click.option("--json", "as_json", is_flag=True, help=_HELP["json"])
@click.option("--no-checks", is_flag=True, help=_HELP["no_checks"])
@click.option("--record", is_flag=True, help="Write the data's checksum into the study file.")
@click.option("--scheduler", metavar="ADDRESS|local", help=_HELP["scheduler"])
def command(
    study: str,
    reports: tuple[str, ...],
    as_json: bool,
    no_checks: bool,
    record: bool,
    scheduler: str | None,
) -> None:
    """Run a study file's analyses, and make one report of them.

    Any command writes itself into a study file with --study. The first run of a file that you
    wrote keeps the data's checksum beside it, in STUDY.toml.lock.

    \b
    slopewise describe example:birthwt --by smoke --study study.toml
    slopewise fit example:birthwt "bwt ~ smoke + age" --study study.toml
    slopewise run study.toml --report paper.docx
    """
    with showing_progress():
        plan = Plan.of_file(study, scheduler)
        for report in reports:
            check_outputs(Output(report=report), plan.inputs)
        result = plan.run(checks=not no_checks, record=record)
        found = result.framed_record() if as_json else {}  # first, while streamed rows are unread
        if reports:
            with stage("Making the report"):
                document = reworded(result.report_document(), as_key)
            for report in reports:
                write_report(document, report, plan.inputs)
        if as_json:
            show_record(found)
            tell(note.text for note in result.notes)
        else:
            show(reworded(result.document(), as_key))
    if result.recorded_in:
        tell([f"Recorded in {result.recorded_in} what it takes to give the same numbers again."])
    wrote(reports)
