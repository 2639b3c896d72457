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
