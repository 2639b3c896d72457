"""Links that release 0.1 made, and what that release showed for them."""

from urllib.parse import parse_qsl

import pytest
from visitor import Visitor

AREA = (
    "%7B%22operation%22%3A%22product%22%2C%22columns%22%3A%5B%22frontage+%28ft%29%22%2C"
    "%22depth+%28ft%29%22%5D%7D"
)
LINKS = {
    "polynomial?example=cars&scaling=minmax&degree=4&lam=0.3&holdout=0.3&seed=2&leave_out=%5B5%2C9%5D": (
        "mpg = 52.5517 − 0.401535 × horsepower + 0.00116891 × horsepower²"
    ),
    f"linear?example=houses&inputs=%5B%22bedrooms%22%2C{AREA}%5D&made=%5B{AREA}%5D&log_target=true"
    "&lam=0.0&seed=0": "0.135108 × bedrooms + 0.0000287564 × (frontage (ft) × depth (ft))",
    "linear?example=curve&seed=0&train_rows=20&alpha=0.01&epochs=10&keep_descent=true": (
        "yield = 3.2054 + 0.27062 × fertiliser"
    ),
    "logistic?example=cancer&positive=benign&threshold=0.3&degree=2&lam=1.0&interactions=false"
    "&seed=0&axes=%5B%22mean+texture%22%5D": "z = 20.043",
    "logistic?example=cars&above=23.0&lam=0.0&seed=0&groups=origin": "z = 8.8127 − 0.09448 × horsepower",
}


@pytest.mark.parametrize(("address", "equation"), LINKS.items(), ids=range(len(LINKS)))
def test_it_opens_on_the_same_model(address, equation):
    page, query = address.split("?")
    visitor = Visitor(page, **dict(parse_qsl(query)))
    assert not visitor.errors
    assert equation in visitor.text
