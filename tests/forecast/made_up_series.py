"""Series whose true level, growth and season are known."""

import numpy as np
import pandas as pd


def monthly(months=60, growth=0.04, noise=0.02, seed=0):
    """December is 30% above the average month."""
    dates = pd.date_range("2019-01-01", periods=months, freq="MS")
    season = np.where(dates.month == 12, 1.3, 10.7 / 11)
    truth = 1000 * (1 + growth) ** (np.arange(months) / 12) * season
    wobble = np.exp(np.random.default_rng(seed).normal(0, noise, months))
    return pd.DataFrame({"Month": dates, "Sales": (truth * wobble).round()})


def shops():
    sizes = {"East": 0.5, "North": 1, "South": 3}
    frames = [
        monthly(seed=seed).assign(Shop=name, Sales=lambda rows, size=size: rows["Sales"] * size)
        for seed, (name, size) in enumerate(sizes.items())
    ]
    return pd.concat(frames, ignore_index=True)


def promotions(planned=10):
    """A price higher by 1 multiplies the units by e^−0.3, and a promotion by e^0.25."""
    rng, weeks = np.random.default_rng(0), 130
    price, promoted = rng.choice([4, 4.5, 5], weeks), rng.random(weeks) < 0.25
    truth = 500 * np.exp(-0.3 * (price - 4.5) + 0.25 * promoted + 0.002 * np.arange(weeks))
    units = (truth * np.exp(rng.normal(0, 0.02, weeks))).round()
    units[weeks - planned :] = np.nan
    columns = {
        "Week": pd.date_range("2022-01-02", periods=weeks, freq="W"),
        "Price": price,
        "Promotion": np.where(promoted, "yes", "no"),
        "Units": units,
    }
    return pd.DataFrame(columns), truth[weeks - planned :]


def transactions():
    """Ten a day, averaging 60, from 9 January 2021 to 15 October 2023."""
    rng, days = np.random.default_rng(0), 1010
    moments = pd.to_timedelta(np.sort(rng.uniform(0, days, 10 * days)), "D").round("s")
    columns = {
        "Order ID": np.arange(10 * days),
        "Date": pd.Timestamp("2021-01-09") + moments,
        "Product": rng.choice(["tea", "cake"], 10 * days),
        "Amount": rng.gamma(3, 20, 10 * days).round(2),
    }
    return pd.DataFrame(columns)
