"""Diagrams, grids and plots."""

import sys
from itertools import combinations

import pytest
from test_derive import needs_plot
from test_handouts import pump, robot, tram

import symbolic_bellman as sb
from symbolic_bellman.render.blocks import Arrow, Label

pytestmark = needs_plot


@pytest.mark.parametrize(
    ("model", "at", "kind"),
    [
        ("racing_car", {}, "diagram"),
        ("racing_car", {}, "backup"),
        ("four_by_three", {"r": "-0.04"}, "grid"),
        ("small_grid", {}, "sweeps"),
        ("two_loops", {}, "values"),
        ("slot_machine", {}, "errors"),
        ("racing_car", {"gamma": "0.5"}, "polytope"),
    ],
)
def test_each_kind_is_saved(tmp_path, model, at, kind):
    sb.plot(sb.load(f"derivations/{model}.yaml").at(at), kind).save(tmp_path / "figure.svg")
    assert "<svg" in (tmp_path / "figure.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("model", [tram, pump, robot])
def test_every_transition_has_an_arrow_and_no_label_covers_another(model):
    from matplotlib.figure import Figure

    picture = sb.plot(model())
    drawing = picture.figure.content
    heads = [x for x in drawing.shapes if isinstance(x, Arrow) and x.has_head]
    assert len(heads) == len(model().rows())
    canvas = Figure(figsize=[x / 72 for x in drawing.extent])
    picture.draw(axes := canvas.add_axes((0, 0, 1, 1)))
    canvas.draw_without_rendering()
    boxes = [text.get_window_extent().padded(-2) for text in axes.texts]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_a_sweep_sequence_has_the_published_values():
    """Sutton and Barto, figure 4.1: after two sweeps, −1.75 beside a corner and −2 elsewhere."""
    shapes = sb.plot(
        sb.load("derivations/small_grid.yaml"), "sweeps", sweeps=2
    ).figure.content.shapes
    last = [repr(x.part) for x in shapes if isinstance(x, Label)][-17:-1]
    assert sum("1.75" in x for x in last) == 4 and sum("'2'" in x for x in last) == 10


def test_the_plotted_error_stays_under_its_bound():
    from matplotlib.figure import Figure

    axes = Figure().subplots()
    sb.plot(sb.load("derivations/jump_grid.yaml"), "errors").draw(axes)
    error, bound = (line.get_ydata() for line in axes.lines)
    assert len(error) > 20 and all(error <= bound * (1 + 1e-9))


def test_without_graphviz_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    with pytest.raises(sb.BellmanError, match=r"\[plot\]"):
        sb.derive(tram(), figures=True)
