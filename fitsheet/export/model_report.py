"""What the report says about a model, to a reader who was not there."""

from dataclasses import replace
from html import escape

import numpy as np

from fitsheet.advise.best_run import BestRun
from fitsheet.advise.preparing import held_back, why_unused
from fitsheet.analysis import Analysis, acting, fits
from fitsheet.analysis import recommendation as recommended
from fitsheet.analysis.effects import Effects, effects_in_use
from fitsheet.analysis.in_use import in_use
from fitsheet.data.amounts import show_value
from fitsheet.data.inputs import Input, sources
from fitsheet.export.report_parts import Report, Section, first_few
from fitsheet.model.baselines import against
from fitsheet.model.model import Model
from fitsheet.model.outcomes.classes import Classes
from fitsheet.model.outcomes.number import Number
from fitsheet.present.charts.accuracy import accuracy_chart
from fitsheet.present.charts.gains import gains_charts
from fitsheet.present.charts.worth import worth_chart
from fitsheet.present.matters import matters_key, matters_table
from fitsheet.present.sentences import answers, predictions
from fitsheet.present.sentences.coefficients import coefficient_key, coefficient_table
from fitsheet.present.sentences.decisions import confusion_table, decision_sentences
from fitsheet.present.sentences.effects import ASSOCIATION, effect_sentence, input_name
from fitsheet.present.sentences.equations import equation_key, equation_lines
from fitsheet.present.sentences.races import SCALING_NAMES
from fitsheet.teach.training import Run
from fitsheet.words import count, listed, named, percent, quoted

MOST_MATTERS, MOST_WARNINGS, MOST_REMARKS, LONGEST_EQUATION = 7, 3, 3, 160
MOST_LEVELS = 12  # that half the width of a page can show


def model_report(analysis: Analysis) -> Report:
    use = in_use(analysis)
    run, model, effects = use.run, use.model, effects_in_use(analysis)
    assert run
    inputs = [input_name(effects.worth, item) for item in _leaders_first(effects)]
    question = f"How well can {quoted(model.target.name)} be predicted from {named(inputs, 3)}?"
    first = [_answer(analysis, run, effects), _quality(analysis, run)]
    second = [_matters(analysis, effects), _limits(analysis, run, effects)]
    return Report(question, (first, second), lambda: _appendix(analysis, run, model))


def _leaders_first(effects: Effects) -> list[Input]:
    """Of inputs that overlap, one speaks for all."""
    return list(dict.fromkeys([*(group[0] for group in effects.groups), *effects.inputs]))


def _answer(analysis: Analysis, run: Run | BestRun, effects: Effects) -> Section:
    headline, detail = answers.answer(run.model, fits.assessment(analysis, run))
    if isinstance(run, BestRun):
        verdict = recommended.current_verdict(analysis)
        headline, detail = verdict.headline, verdict.detail
    said = [detail]
    if isinstance(run, Run) or analysis.beats_guessing:
        said.append(" ".join(effect_sentence(effects.worth, effects.of(effects.inputs[0]))))
    if len(classes := run.model.target.classes) == 2 and (stakes := acting.stakes(analysis.plan)):
        cost, gain = (f"{amount:,.12g}" for amount in stakes)
        advice = predictions.acting_words(
            acting.gains(analysis), classes[1], run.model.threshold, stakes
        )
        said.append(
            f"Acting on a row costs {cost}, and a {quoted(classes[1])} gains {gain}. {' '.join(advice)}"
        )
    warnings = first_few((note for note in run.notes if note.level == "warning"), MOST_WARNINGS)
    return Section("The answer", headline, said, warnings)


def _quality(analysis: Analysis, run: Run | BestRun) -> Section:
    unseen, outcome, dataset = fits.unseen(analysis, run), run.model.outcome, run.dataset
    charts, y = [accuracy_chart(run, unseen)], dataset.y[unseen.rows]
    said = [
        f"The table has {count(len(dataset.used), 'usable row')}. {answers.split_text(dataset)}"
    ]
    if isinstance(outcome, Classes):
        classes, threshold = outcome.target.classes, run.model.threshold
        said += decision_sentences(outcome.counts(unseen.scores, y, threshold), classes, False)[:2]
        if len(classes) == 2:
            stakes = acting.stakes(analysis.plan)
            charts += gains_charts(acting.gains(analysis), classes[1], threshold, stakes)[-1:]
    elif isinstance(outcome, Number):
        misses = np.abs(outcome.to_units(unseen.scores)[:, 0] - y)
        half, most = map(outcome.error_text, np.quantile(misses, [0.5, 0.9]).tolist())
        said.append(
            f"On those rows, half of its misses are under {half}, and nine in ten under {most}."
        )
    return Section("How good it is", sentences=said, charts=charts)


def _matters(analysis: Analysis, effects: Effects) -> Section:
    worth, leading = effects.worth, effects.leading(MOST_MATTERS)
    crowded = {c.source for c in worth.model.design.categories if len(c.levels) > MOST_LEVELS}
    drawn = [matter.inputs[0] for matter in leading[:3] if matter.inputs[0] not in crowded]
    curves = [
        replace(
            worth_chart(worth, item, effects.of(item).change),
            title=input_name(worth, item),
            caption="",
        )
        for item in drawn[:2] or effects.inputs[:1]
    ]
    lines = equation_lines(worth.model)
    short = 0 < sum(map(len, lines)) <= LONGEST_EQUATION
    figures = [] if analysis.plan.in_use else recommended.parameters(analysis)
    return Section(
        "What matters",
        charts=curves,
        html=matters_table(worth, leading) + _equation(lines) * short,
        bullets=[parameter.sentence for parameter in figures],
        note=matters_key(worth, leading),
    )


def _equation(lines: list[str]) -> str:
    return f'<p class="equation">{escape(chr(10).join(lines))}</p>' if lines else ""


def _limits(analysis: Analysis, run: Run | BestRun, effects: Effects) -> Section:
    model = effects.worth.model
    spans = {span.source: span for span in model.design.spans}
    known = [
        f"{quoted(input_name(effects.worth, item))} from {show_value(spans[item].low, model.columns[item])} "
        f"to {show_value(spans[item].high, model.columns[item])}"
        for item in _leaders_first(effects)[:3]
        if isinstance(item, str) and item in spans
    ]
    like = "It holds for rows like those it learned from" + f", with {listed(known)}" * bool(known)
    open_questions = (note for note in analysis.table.notes if note.level != "info")
    left_out = (note for note in run.notes if note.level != "warning")
    too_late = held_back(analysis.advice, sources(*run.dataset.inputs))
    return Section(
        "The limits",
        bullets=[
            ASSOCIATION,
            f"{like}. If things change, it will need new rows.",
            *first_few((*open_questions, *too_late, *left_out), MOST_REMARKS),
        ],
    )


def _appendix(analysis: Analysis, run: Run | BestRun, model: Model) -> list[Section]:
    dataset, lines = run.dataset, equation_lines(model)
    sections = [
        Section(
            "The model",
            sentences=[answers.record_text(model)],
            html=_equation(lines),
            note=equation_key(model) * bool(lines),
        )
    ]
    if lines:
        table = coefficient_table(against(model, dict(analysis.plan.baselines)))
        sections.append(Section("Coefficients", table=table, note=coefficient_key(model)))
    else:  # a curve's coefficients mean nothing one by one
        effects = effects_in_use(analysis)
        everything = matters_table(effects.worth, effects.leading(len(effects.groups)))
        sections.append(
            Section("Every input", html=everything, note="The workbook lists each curve's points.")
        )
    if isinstance(model.outcome, Classes):
        unseen, classes = fits.unseen(analysis, run), model.target.classes
        counts = model.outcome.counts(unseen.scores, dataset.y[unseen.rows], model.threshold)
        sections.append(
            Section("Right and wrong, on unseen rows", table=confusion_table(counts, classes))
        )
    unused = (
        *held_back(analysis.advice, sources(*dataset.inputs)),
        *why_unused(analysis.advice, dataset.inputs),
    )
    remarks = (*dataset.table.notes, *unused, *run.notes)
    chosen = _settings(run) if isinstance(run, Run) else recommended.how_chosen(analysis)
    return [
        *sections,
        Section("How it was made", bullets=chosen),
        Section(
            "What was guessed or set aside",
            bullets=[*dict.fromkeys(map(str, remarks))] or ["Nothing."],
        ),
    ]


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
