"""How each column was read, and Table 1."""

from slopewise.analyses.analysis import Analysis, Form
from slopewise.request.describe import DescribeRequest

_HELP = """Show how each column was read: its type, levels, missing values and summary.

\b
slopewise describe example:birthwt
slopewise describe example:birthwt --by smoke --report table1.docx
slopewise describe clinic.xlsx --derive "bmi = kg / m^2" --rows bmi.csv
"""

ANALYSES = (
    Analysis(
        name="describe",
        title="Description and Table 1",
        request=DescribeRequest,
        runner="slopewise.analyses.describe.result:run",
        exports=("describe", "Description"),
        outputs={
            "rows": "Write the table as read, with its derived columns.",
            **dict.fromkeys(("json", "report")),
        },
        help=_HELP,
        form=Form("names", leading=("by",)),
    ),
)
