"""Made-up tables as CSV. RandomState's stream is frozen, so a shared link never changes meaning."""

import numpy as np
import pandas as pd


def _csv(columns: dict[str, object]) -> bytes:
    return pd.DataFrame(columns).to_csv(index=False).encode()


def houses() -> bytes:
    """Price depends on the lot's area, so frontage × depth beats either alone."""
    rng, m = np.random.RandomState(7), 200
    size = rng.gamma(12, 150, m).round(-1)
    bedrooms = np.clip(np.round(size / 600 + rng.normal(0, 0.7, m)), 1, 6)
    frontage, depth = rng.randint(25, 121, m), rng.randint(60, 201, m)
    price = 40_000 + 112 * size + 4_000 * bedrooms + 9 * frontage * depth + rng.normal(0, 18_000, m)
    return _csv(
        {
            "size (sq ft)": size.astype(int),
            "bedrooms": bedrooms.astype(int),
            "frontage (ft)": frontage,
            "depth (ft)": depth,
            "price": [f"${value:,.0f}" for value in price.round(-2)],
        }
    )


def curve() -> bytes:
    """A rise and a fall, on few enough rows for a high degree to chase the noise."""
    rng, m = np.random.RandomState(1), 40
    dose = np.sort(rng.uniform(0, 10, m)).round(2)
    crop = 20 + 11 * dose - 0.85 * dose**2 + rng.normal(0, 4, m)
    return _csv({"fertiliser": dose, "yield": crop.round(1)})


def border() -> bytes:
    """Parts pass inside an oval of settings, with some luck at its edge."""
    rng, m = np.random.RandomState(5), 150
    u, v = rng.uniform(-1, 1, (2, m))
    passed = u**2 + 1.4 * v**2 - 0.6 * u * v + rng.logistic(0, 0.09, m) < 0.65
    return _csv(
        {
            "temperature": (200 + 40 * u).round(1),
            "pressure": (6 + 3 * v).round(2),
            "result": np.where(passed, "pass", "fail"),
        }
    )


def customers() -> bytes:
    """New customers on monthly terms leave most, and more so after several calls for help."""
    rng, m = np.random.RandomState(11), 1_500
    contract = rng.choice(["monthly", "one year", "two years"], m, p=[0.5, 0.3, 0.2])
    months, bill = rng.randint(1, 73, m), rng.normal(65, 20, m).clip(15, 130)
    calls, automatic = rng.poisson(1.4, m), rng.rand(m) < 0.45
    terms = np.select([contract == "monthly", contract == "one year"], [1.3, 0.3], -0.4)
    odds = -3.6 + terms + 2.6 * np.exp(-months / 12) + 0.025 * (bill - 65) - 0.6 * automatic
    odds += 0.9 * np.maximum(calls - 1, 0)
    return _csv(
        {
            "contract": contract,
            "months as a customer": months,
            "monthly bill": [f"${value:.2f}" for value in bill],
            "calls to support": calls,
            "pays automatically": np.where(automatic, "yes", "no"),
            "region": rng.choice(["north", "south", "east", "west"], m),
            "outcome": np.where(odds + rng.logistic(size=m) > 0, "left", "stayed"),
        }
    )


def sales() -> bytes:
    """Five years of growth, with a summer rise and a December peak."""
    rng, m = np.random.RandomState(3), 60
    season = np.resize([0.8, 0.78, 0.9, 0.96, 1.04, 1.12, 1.15, 1.08, 0.97, 0.95, 1.05, 1.38], m)
    level = 42_000 * np.exp(np.cumsum(rng.normal(0.007, 0.008, m)))
    sold = level * season * np.exp(rng.normal(0, 0.03, m))
    return _csv(
        {
            "month": pd.date_range("2021-01-01", periods=m, freq="MS").strftime("%Y-%m-%d"),
            "sales": [f"${value:,.0f}" for value in sold],
        }
    )


def assay() -> bytes:
    """Ten doses in triplicate on an S-curve whose half-way dose is 4."""
    rng = np.random.RandomState(2)
    dose = np.repeat([0.03, 0.1, 0.3, 1, 2, 5, 10, 30, 100, 300], 3)
    response = 6 + 90 / (1 + (4 / dose) ** 1.2) + rng.normal(0, 3, len(dose))
    return _csv({"dose (µM)": dose, "response": response.round(1)})


def survey() -> bytes:
    """Satisfaction follows the manager, the chance to learn and the workload, in that order."""
    rng, m = np.random.RandomState(5), 300
    agreement = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])
    weights = {
        "My manager supports me": 0.5,
        "I can learn and grow": 0.35,
        "My workload is manageable": 0.25,
        "I am paid fairly": 0.1,
        "The office is pleasant": 0.0,
    }
    mood = rng.normal(0, 0.5, (m, 1))
    answers = (2.2 + mood + rng.normal(0, 1, (m, len(weights)))).round().clip(0, 4).astype(int)
    overall = 2.2 + (answers - 2.2) @ list(weights.values()) + rng.normal(0, 0.5, m)
    moods = np.array(
        ["Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied"]
    )
    return _csv(
        {
            "team": rng.choice(["sales", "support", "finance", "workshop"], m),
            **dict(zip(weights, agreement[answers.T], strict=True)),
            "satisfaction": moods[overall.round().clip(0, 4).astype(int)],
        }
    )
