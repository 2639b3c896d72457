"""The work behind the current choices. Each piece is done once, and again only if it changes."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from fitsheet.advise import defaults
from fitsheet.advise.inputs import suggested_inputs
from fitsheet.data.dataset import Dataset, choose_inputs, split_rows
from fitsheet.data.inputs import Input
from fitsheet.evaluate.assessment import Assessment, Unseen, assess, unseen_rows
from fitsheet.evaluate.cross_validation import Progress
from fitsheet.model.spec import Spec
from fitsheet.model.what_if import Probe, drawable_columns, drawn_axes, ranked_columns
from fitsheet.present.charts.scenes import Scene
from fitsheet.teach.comparing import Study, compare_on
from fitsheet.teach.descent import Recording, descent_fit
from fitsheet.teach.training import Run, run_from_recording, train_on
from fitsheet.ui import controls
from fitsheet.ui.links import MOST_DEGREE
from fitsheet.ui.session import Session
from mlcore.types import Floats

Result = TypeVar("Result")
FIRST_STEPS = 0.03  # seconds of descent before the first drawing; the rest follows while it plays
RUNS_KEPT = 5


class Desk:
    def __init__(self, visitor: Session) -> None:
        self.visitor, self.table, self.choices = visitor, visitor.table, visitor.choices

    @cached_property
    def rows_key(self) -> Hashable:
        """Everything that decides what is predicted, and on which rows."""
        c = self.choices
        return self.visitor.version, c.target, c.task, c.above, c.positive, c.split

    @cached_property
    def rows(self) -> Dataset:
        key = self.rows_key, self.choices.log_target
        spec = replace(self.choices, inputs=None).spec
        return self.visitor.remember(
            "rows", key, lambda: split_rows(self.table, spec, self.choices.split)
        )

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        if self.choices.inputs is not None:
            return self.choices.inputs
        return suggested_inputs(self.rows.advice)

    @cached_property
    def dataset(self) -> Dataset:
        spec = replace(self.choices.spec, inputs=self.inputs)
        key = self.rows_key, spec.log_target, spec.inputs, spec.missing
        return self.visitor.remember("dataset", key, lambda: choose_inputs(self.rows, spec))

    @cached_property
    def spec(self) -> Spec:
        """The straight fit with no penalty."""
        chosen = self.choices.interactions
        multiplies = defaults.multiplies_inputs(self.dataset) if chosen is None else chosen
        return replace(self.choices.spec, inputs=self.inputs, interactions=multiplies)

    def key(self, *more: Hashable) -> Hashable:
        return self.rows_key, self.spec, *more

    def remember(
        self, kind: str, more: Hashable, work: Callable[[], Result], keep: int = 1
    ) -> Result:
        return self.visitor.remember(kind, self.key(more), work, keep)

    def job(
        self, kind: str, more: Hashable, doing: str, work: Callable[[Progress], Result]
    ) -> Result | None:
        return controls.job(kind, self.key(more), doing, work)

    @cached_property
    def top_degree(self) -> int:
        return self.remember(
            "top degree", (), lambda: defaults.highest_degree(self.dataset, self.spec, MOST_DEGREE)
        )

    def exact(self, degree: int, lam: float) -> Run:
        spec = replace(self.spec, degree=degree, lam=lam)
        return self.remember("run", (degree, lam), lambda: train_on(self.dataset, spec), RUNS_KEPT)

    def page_spec(self, page: str) -> Spec:
        """The degree and λ that a training page shows. λ is found once, so a slider never moves it."""
        first = min(2 if page == "polynomial" else 1, self.top_degree) if page != "linear" else 1
        degree = 1 if page == "linear" else min(self.choices.degree or first, self.top_degree)
        lam = self.choices.lam
        if lam is None:
            lam = self.remember(
                "first penalty", first, lambda: defaults.first_penalty(self.exact(first, 0)), 2
            )
        return replace(self.spec, degree=degree, lam=lam)

    def recording(
        self, spec: Spec, start: tuple[float, ...] | None = None, theta: Floats | None = None
    ) -> Recording:
        """`start` identifies `theta`, the weights that descent sets out from."""
        walked = replace(spec, solver=self.choices.descent)

        def begin() -> Recording:
            fit = descent_fit(self.dataset, replace(walked, solver=None))
            return Recording(self.dataset, walked, fit, theta).advance(FIRST_STEPS)

        return self.remember("recording", (walked, start), begin, 2)

    def finished(self, recording: Recording, spec: Spec) -> Recording | None:
        def finish(progress: Progress) -> Recording:
            while not recording.advance(0.1).finished:
                progress(recording.last.epoch / (recording.last.epoch + 200))
            return recording

        return self.job("descent", (spec, recording), "Descending", finish)

    def run(self, page: str) -> Run:
        """A training page's answer: the exact fit, or where descent ended if that is kept."""
        spec = self.page_spec(page)
        run = self.exact(spec.degree, spec.lam)
        if self.choices.keep_descent and (done := self.finished(self.recording(spec), spec)):
            run = self.remember("kept", done, lambda: run_from_recording(self.dataset, spec, done))
        return self.deciding(run)

    def deciding(self, run: Run) -> Run:
        threshold = self.choices.threshold
        if threshold == run.model.spec.threshold:
            return run
        return self.remember("threshold", (run, threshold), lambda: run.with_threshold(threshold))

    def study(self) -> Study | None:
        def work(progress: Progress) -> Study:
            return compare_on(self.dataset, self.spec, progress=progress)

        return self.job("study", (), "Comparing fits", work)

    def unseen(self, run: Run) -> Unseen:
        fit = replace(run.model.spec, threshold=0.5)
        return self.remember("unseen", fit, lambda: unseen_rows(run), RUNS_KEPT)

    def assessment(self, run: Run) -> Assessment:
        return self.remember(
            "assessment", run.model.spec, lambda: assess(run, self.unseen(run)), RUNS_KEPT
        )

    @cached_property
    def probe(self) -> Probe:
        return self.remember("probe", (), lambda: Probe(self.dataset))

    @cached_property
    def drawable(self) -> tuple[str, ...]:
        return self.remember("drawable", (), lambda: drawable_columns(self.probe, self.rows.advice))

    @cached_property
    def axes(self) -> tuple[str, ...]:
        return drawn_axes(self.probe, self.drawable, self.choices.axes)

    @property
    def scene(self) -> Scene:
        return self.remember("scene", self.axes, lambda: Scene(self.probe, self.axes))

    def ranked(self, run: Run) -> tuple[str, ...]:
        return self.remember(
            "ranked", run.model.spec, lambda: ranked_columns(run.model, self.probe)
        )
