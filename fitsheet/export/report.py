"""The report: one HTML file that opens offline, and prints on two pages unless an appendix is wanted."""

from datetime import date
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fitsheet.analysis import Analysis
from fitsheet.analysis.in_use import in_use
from fitsheet.errors import UserError
from fitsheet.export.forecast_report import forecast_report
from fitsheet.export.model_report import model_report
from fitsheet.present.charts.base import to_json
from fitsheet.present.charts.plotly_script import flat_plotly
from fitsheet.words import day_words

_PACKAGE = Path(__file__).parents[1]


def report(analysis: Analysis) -> str:
    """On the model in use, with the plan's title, name and remark."""
    plan = analysis.plan
    if plan.model_file is not None:
        raise UserError("A report needs the table, which a model file does not hold.")
    parts = model_report(analysis) if in_use(analysis).run else forecast_report(analysis)
    templates = Environment(
        loader=FileSystemLoader(_PACKAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    return templates.get_template("export/report.html").render(
        report=parts,
        title=plan.report_title.strip() or parts.question,
        byline=[plan.report_author.strip(), day_words(date.today()), analysis.table.name],
        remark=plan.report_remark.strip(),
        appendix=parts.appendix() if plan.report_appendix else [],
        to_json=to_json,
        plotly=flat_plotly(),
        source=lambda name: (_PACKAGE / name).read_text("utf-8"),
    )
