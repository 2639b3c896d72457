"""The model, cost and update rule in LaTeX, with a run's own numbers. No user text enters it."""

from fitsheet.data.spec import Spec
from fitsheet.data.target import Target
from fitsheet.teach.descent import Recording

WEIGHTS_SHOWN = 3


def _tex(value: float) -> str:
    mantissa, _, exponent = f"{value:.4g}".partition("e")
    return rf"{mantissa} \cdot 10^{{{int(exponent)}}}" if exponent else mantissa


def _plus(value: float) -> str:
    return f"{'-' if value < 0 else '+'} {_tex(abs(value))}"


def maths(spec: Spec, recording: Recording, m: int) -> list[tuple[str, str]]:
    """Pairs of a sentence and its formula."""
    target, theta = recording.outcome.target, recording.exact.theta
    k = len(target.classes)
    names = recording.design.names[1:]
    shown = range(1, min(len(names), WEIGHTS_SHOWN) + 1)
    total = " ".join([_tex(theta[0, 0]), *(rf"{_plus(theta[j, 0])}\,x_{j}" for j in shown)])
    total += r" + \dots" * (len(names) > WEIGHTS_SHOWN)
    terms = ", ".join(f"x{'₁₂₃'[j - 1]} is {names[j - 1]}" for j in shown)
    terms += "" if spec.scaling == "none" else ", after scaling"
    if not k:
        model = (
            f"The model adds up weighted terms ({terms}) to give f, "
            f"its prediction of {recording.outcome.scale_name}.",
            rf"f = b + w \cdot x = {total}",
        )
        loss, meaning = r"\tfrac12\,(f_i - y_i)^2", "half the squared miss"
    elif k == 2:
        model = (
            f"The model adds up weighted terms ({terms}), and the sigmoid squeezes the sum into f, the "
            f"chance of {target.classes[1]}.",
            rf"f = \frac{{1}}{{1 + e^{{-z}}}}, \qquad z = {total}",
        )
        loss, meaning = r"\bigl[-y_i \log f_i - (1 - y_i) \log(1 - f_i)\bigr]", "the log loss"
    else:
        model = (
            f"Each class has its own weighted sum ({terms}), and softmax turns the sums into chances. "
            f"The sum shown is for {target.classes[0]}.",
            rf"f_k = \frac{{e^{{z_k}}}}{{\sum_{{c=1}}^{{{k}}} e^{{z_c}}}}, \qquad z_1 = {total}",
        )
        loss, meaning = r"-\log f_{i,\,\text{true class}}", "the log loss"
    alpha, lam = _tex(recording.last.alpha), _tex(spec.lam)
    penalty = rf" + \frac{{{lam}}}{{2 \cdot {m}}} \sum_j w_j^2" * bool(spec.lam)
    shrink = rf" + \frac{{{lam}}}{{{m}}}\,w_j" * bool(spec.lam)
    batch = min(recording.settings.batch_size or m, m)
    mean = rf"\frac{{1}}{{{batch}}} \sum_i (f_i - y_i)"
    rows = "all the training rows" if batch == m else f"a batch of {batch}, drawn at random"
    return [
        model,
        (
            f"The cost J is {meaning}, averaged over the m = {m:,} training rows"
            + ", plus the penalty λ/(2m) on large weights" * bool(spec.lam)
            + ". The figure is its lowest value.",
            rf"J = \frac{{1}}{{{m}}} \sum_{{i=1}}^{{{m}}} {loss}{penalty} = {_tex(recording.lowest)}",
        ),
        (
            "Each step moves every weight, and b, downhill at once: "
            f"by the step size α times the slope of J, measured on {rows}.",
            rf"\begin{{aligned}} w_j &\leftarrow w_j - {alpha} \Bigl({mean}\,x_{{ij}}{shrink}\Bigr) \\ "
            rf"b &\leftarrow b - {alpha} \cdot {mean} \end{{aligned}}",
        ),
    ]


def validation_maths(target: Target, folds: int, m: int, error: float) -> list[tuple[str, str]]:
    mean = rf"\frac{{1}}{{{m}}} \sum_{{i=1}}^{{{m}}}"
    formula = (
        rf"{mean} -\log f_{{-i}}(\text{{true class}})"
        if target.classes
        else rf"\sqrt{{{mean} (f_{{-i}} - y_i)^2}}"
    )
    return [
        (
            f"The training rows are cut into {folds} folds. Each fold is predicted by a model that was "
            "trained without it (f₋ᵢ), so every error is one on an unseen row. For the best degree:",
            rf"\text{{error}} = {formula} = {_tex(error)}",
        ),
        (
            "A higher degree adds terms, which can only lower the training cost. The penalty λ charges "
            "for large weights, which a wiggly curve needs. The best degree is the lowest whose "
            "error is within noise of the best; the held-out rows play no part in choosing it.",
            r"J = \text{mean loss} + \frac{\lambda}{2m} \sum_j w_j^2",
        ),
    ]
