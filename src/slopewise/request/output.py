"""What a command shows and writes. None of it changes a number."""

from dataclasses import dataclass

from slopewise.request.model import CHECKS
from slopewise.request.options import option

OUTPUT = "Output"


@dataclass(frozen=True, kw_only=True)
class Output:
    """Each analysis says which of these it takes."""

    no_checks: bool = option("No checks", CHECKS, None, "Skip the checks of the assumptions.")
    rows: str | None = option("Rows", OUTPUT, "FILE.csv", "Write a table with a line for each row.")
    json: bool = option("JSON", OUTPUT, None, "Print JSON, at full precision.")
    steps: bool = option("Worked steps", OUTPUT, None, "Show the worked solution.")
    derivation: bool = option(
        "Derivation", OUTPUT, None, "With the steps, derive the normal equations."
    )
    style: str | None = option(
        "Layout", OUTPUT, "r|sas|spss", "Print as R, SAS or SPSS does.",
        choices={"r": "R", "sas": "SAS", "spss": "SPSS"},
    )  # fmt: skip
    explain: bool = option("Explain", OUTPUT, None, "With --style, explain each number.")
    answers: bool = option("Answers", OUTPUT, None, "Show the key in place of the problem.")
    report: str | None = option(
        "Report", OUTPUT, "FILE", "Write a report: .html, .docx, .pdf, .md or .tex."
    )
    key: str | None = option("Key", OUTPUT, "FILE", "Write the worked key, in a report's formats.")
    save: str | None = option(
        "Saved model", OUTPUT, "FILE.json", "Save the model, for slopewise predict."
    )
    study: str | None = option(
        "Study", OUTPUT, "FILE.toml", "Write this analysis into a study file, for slopewise run."
    )

    @property
    def files(self) -> list[str]:
        return [path for path in (self.rows, self.report, self.key, self.save) if path]

    @property
    def reports(self) -> list[str]:
        return [path for path in (self.report, self.key) if path]
