"""The command for any analysis: its options, and what it shows and writes."""

from functools import partial
from typing import Any

import click

from slopewise.analyses import registry
from slopewise.cli.options import GroupedCommand, GroupedOption
from slopewise.cli.progress import stage
from slopewise.cli.screen import check_outputs, show, show_json, tell, wrote
from slopewise.document.blocks import Document
from slopewise.errors import SlopewiseError
from slopewise.mentions import flag
from slopewise.request.base import Request, read_option
from slopewise.request.model import CHECKS
from slopewise.request.options import Argument, Option, options_of
from slopewise.request.output import Output
from slopewise.results.output import report_document, write_report
from slopewise.results.result import (
    Result,
    has_key,
    has_rows,
    is_checkable,
    is_summarised,
    is_worked,
    predicts,
)
from slopewise.results.saving import save
from slopewise.tables.writing import write_rows

_OUTPUTS = options_of(Output)
# Questions that a worked solution answers in full.
_WORKED = ("at", "alternative")
# For an option that is taken only so that it can be refused with a reason.
_REFUSED = Option("", "", "VALUE", "", str)


def command_for(name: str) -> click.Command:
    analyses = registry.serving(name)
    usage = analyses[0].request.usage
    options: dict[str, GroupedOption] = {}
    for analysis in analyses:
        for key, spec in analysis.request.options().items():
            options.setdefault(key, GroupedOption(key, spec))
    for analysis in analyses:
        for key in analysis.request.refused:
            options.setdefault(key, GroupedOption(key, _REFUSED, hidden=True))
        for key, spec in _OUTPUTS.items():
            if key in analysis.outputs:
                options.setdefault(key, GroupedOption(key, spec, analysis.outputs[key]))
    options["study"] = GroupedOption("study", _OUTPUTS["study"])
    return GroupedCommand(
        name,
        params=[*map(_argument, usage), *options.values()],
        callback=partial(_run, name),
        help=analyses[0].help,
        no_args_is_help=bool(usage),
    )


def _argument(one: Argument) -> click.Argument:
    many = -1 if one.many else 1
    return click.Argument([one.name], required=one.required, nargs=many, metavar=one.metavar)


def _run(command: str, /, **given: Any) -> None:
    wanted = {key: value for key in _OUTPUTS if (value := given.pop(key, None))}
    output = Output(**{key: read_option(key, _OUTPUTS[key], wanted[key]) for key in wanted})
    analysis, own = registry.choose(command, given)
    request = analysis.request.from_command(**own)
    if unfit := [key for key in wanted if key not in (*analysis.outputs, "study")]:
        why = f"{flag(unfit[0])} does not go with {flag(analysis.chosen_by[0])}."
        raise SlopewiseError(analysis.no_other_outputs or why)
    if output.answers and given.get("seed") is None:
        raise SlopewiseError("--answers needs the --seed that the problem was made with.", "seed")
    check_outputs(output, request.inputs)
    if output.study:
        _add_to_study(output.study, request, output)
    else:
        _deliver(analysis.run(request), output)


def _add_to_study(name: str, request: Request, output: Output) -> None:
    from slopewise.study.adding import Addition

    addition = Addition.of(name, request)
    check_outputs(output, addition.inputs)
    result = registry.run(addition.request)
    _deliver(result, output)
    tell(note.text for note in addition.save(result))


def _deliver(result: Result, output: Output) -> None:
    pages = _pages(result, output)
    # Pages in other layouts have no place for most questions, so the usual screen follows them.
    shows_result = output.json or not pages or _asks_beyond_pages(result.request, output)
    wants_checks = not output.no_checks and (shows_result or output.report)
    with stage("Checking the model"):
        checked = result.check() if wants_checks and is_checkable(result) else result
    inputs = result.request.inputs
    if output.rows and has_rows(result):
        with stage("Writing the rows"):
            write_rows(output.rows, result.row_tables(), inputs)
    if output.report:
        appendices = [] if output.answers else pages
        with stage("Making the report"):
            write_report(report_document(checked, appendices), output.report, inputs)
    if output.key and has_key(result):
        write_report(result.key().document(), output.key, inputs)
    if output.save and predicts(result):
        save(result, output.save)
    if output.json:
        show_json(checked, [] if output.answers else pages)
    else:
        for document in [*pages, *([checked.document()] if shows_result else [])]:
            show(document)
    wrote(output.files)


def _pages(result: Result, output: Output) -> list[Document]:
    pages = []
    if (output.steps or output.derivation) and is_worked(result):
        pages.append(result.steps(derivation=output.derivation))
    if (output.style or output.explain) and is_summarised(result):
        pages.append(result.summary(output.style or "r", explain=output.explain))
    if output.answers and has_key(result):
        pages.append(result.key())
    return [page.document() for page in pages]


def _asks_beyond_pages(request: Request, output: Output) -> bool:
    specs, worked = request.options(), _WORKED if output.steps or output.derivation else ()
    asked = (specs[name] for name in request.chosen() if name not in worked)
    return any(spec.question or spec.group == CHECKS for spec in asked)
