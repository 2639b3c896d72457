"""The report: one HTML file that opens offline and prints well."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

import pandas as pd
from plotly.offline import get_plotlyjs

from fitsheet.advise.inputs import held_back, why_unused
from fitsheet.analysis import Analysis, drawing, fits
from fitsheet.analysis.effects import effects_in_use
from fitsheet.analysis.in_use import in_use
from fitsheet.analysis.recommendation import how_chosen
from fitsheet.data.inputs import sources
from fitsheet.errors import UserError
from fitsheet.export.forecast_report import Section, forecast_question, forecast_sections
from fitsheet.model.baselines import against
from fitsheet.model.outcomes.classes import Classes
from fitsheet.present.charts import diagnostics, tuning
from fitsheet.present.charts.base import Chart, to_json
from fitsheet.present.matters import matters_table
from fitsheet.present.sentences import answers
from fitsheet.present.sentences.coefficients import coefficient_key, coefficient_table
from fitsheet.present.sentences.decisions import confusion_table, decision_sentences
from fitsheet.present.sentences.effects import ASSOCIATION
from fitsheet.present.sentences.equations import equation_key, equation_lines
from fitsheet.present.sentences.misses import residual_sentence
from fitsheet.present.sentences.races import SCALING_NAMES
from fitsheet.teach.training import Run
from fitsheet.words import listed, named, percent, quoted
from mlcore.metrics import confusion

_HERE = Path(__file__).parent
# Nothing may be fetched from anywhere, whatever a cell holds.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)


def _tag(name: str, text: object, style: str = "") -> str:
    return f'<{name} class="{style}">{escape(str(text))}</{name}>' if text else ""


def _list(items: Iterable[object]) -> str:
    return f"<ul>{''.join(_tag('li', item) for item in items)}</ul>"


def _table(frame: pd.DataFrame) -> str:
    return frame.to_html(index=False, border=0, escape=True)


def _charts(charts: Sequence[Chart]) -> str:
    return f'<div class="fs-row" data-charts="{escape(to_json(list(charts)))}"></div>'


def report(analysis: Analysis) -> str:
    """On the model in use."""
    use = in_use(analysis)
    if use.run is None and analysis.plan.model_file is None:
        parts = ((each.title, _forecast_section(each)) for each in forecast_sections(analysis))
        return _page(analysis, forecast_question(analysis), parts)
    if (run := use.run) is None:
        raise UserError("A report needs the table, which a model file does not hold.")
    dataset, model, found = run.dataset, use.model, fits.assessment(analysis, run)
    target, unseen = dataset.target, fits.unseen(analysis, run)
    question = f"How well can {quoted(target.name)} be predicted from {named(dataset.inputs, 4)}?"
    overview = [drawing.scene(analysis, dataset).chart(run, "Fit")]
    matter = effects_in_use(analysis)
    scores = pd.DataFrame(
        [(f.label, f.value, f.detail) for f in answers.figures(run.model, found)],
        columns=["Rows", "Score", ""],
    )
    if isinstance(model.outcome, Classes):
        called = model.outcome.decide(unseen.scores, run.model.threshold)
        counts = confusion(dataset.y[unseen.rows], called, len(target.classes))
        errors = _table(confusion_table(counts, target.classes)) + _list(
            decision_sentences(counts, target.classes)
        )
    else:
        errors = _tag("p", residual_sentence(run)) + _charts(diagnostics.error_charts(run))
    unused = why_unused(analysis.advice, dataset.inputs)
    aside = dict.fromkeys(
        map(
            str,
            (
                *dataset.table.notes,
                *held_back(analysis.advice, sources(*dataset.inputs)),
                *unused,
                *(n for n in run.notes if n.level != "warning"),
            ),
        )
    )
    headline, detail = answers.answer(run.model, found)
    sections = {
        "The answer": _tag("p", headline, "answer")
        + _tag("p", detail)
        + "".join(_tag("p", note, "warning") for note in run.notes if note.level == "warning")
        + _table(scores)
        + _charts(overview),
        "Too simple or too flexible?": _verdict(analysis, run),
        "What goes with what": matters_table(matter.worth, matter.leading(12))
        + _tag("p", ASSOCIATION, "note"),
        "Where it errs": errors,
        "The model": _tag("p", answers.record_text(model))
        + _tag("p", "\n".join(equation_lines(model)), "equation")
        + _tag("p", equation_key(model), "note")
        + _table(coefficient_table(against(model, dict(analysis.plan.baselines))))
        + _tag("p", coefficient_key(model), "note"),
        "What was guessed or set aside": _list(aside or ["Nothing."]),
        "Settings": _list(_settings(run) if isinstance(run, Run) else how_chosen(analysis)),
    }
    return _page(analysis, question, sections.items())


def _forecast_section(section: Section) -> str:
    return (
        _tag("p", section.answer, "answer")
        + "".join(_tag("p", sentence) for sentence in section.sentences)
        + "".join(_tag("p", warning, "warning") for warning in section.warnings)
        + (_charts(section.charts) if section.charts else "")
        + ("" if section.table is None else _table(section.table))
    )


def _page(analysis: Analysis, question: str, sections: Iterable[tuple[str, str]]) -> str:
    body = "".join(_tag("h2", title) + content for title, content in sections)
    style = "".join(
        path.read_text("utf-8")
        for path in (_HERE / "report.css", _HERE.parent / "present/charts/draw.css")
    )
    draw = (_HERE.parent / "present/charts/draw.js").read_text("utf-8")
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8">{_tag("title", question)}'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f'<meta name="viewport" content="width=device-width"><style>{style}</style></head><body><main>'
        f"{_tag('p', f'Fitsheet report · {analysis.table.name}', 'note')}{_tag('h1', question)}{body}</main>"
        f"<script>{get_plotlyjs()}</script><script>{draw}\n"
        'for (const row of document.querySelectorAll(".fs-row")) '
        "drawCharts(row, JSON.parse(row.dataset.charts), 300);"
        "</script></body></html>"
    )


def _verdict(analysis: Analysis, run: Run) -> str:
    try:
        verdict, study = analysis.verdict, fits.study(analysis)
    except UserError as trouble:
        return _tag("p", trouble)
    differs = f" The rest of this report is about {answers.model_name(run.model)}."
    chart = _charts([tuning.degree_chart(study)]) if len(study.degrees) > 1 else ""
    return _tag("p", verdict + differs * bool(analysis.plan.in_use)) + chart


def _settings(run: Run) -> list[str]:
    spec, split, dataset = run.spec, run.dataset.split, run.dataset
    return [
        f"Inputs: {listed(dataset.inputs, len(dataset.inputs))}.",
        f"Degree {spec.degree}, {'with' if spec.interactions else 'without'} products between "
        f"inputs; penalty λ = {spec.lam:g}.",
        f"Scaling: {SCALING_NAMES[spec.scaling]}. Blank inputs: {spec.missing}."
        + " The target is on a log scale." * spec.log_target,
        f"Solver: {'gradient descent' if spec.solver else 'exact'}, {run.status}.",
        f"{answers.split_text(dataset)} Seed {split.seed}.",
        f"Threshold: {percent(run.model.threshold)}." * (len(dataset.target.classes) == 2),
    ]
