"""Hints are shown only when their check is selected by name, and no verdict rests on a name."""
from pathlib import Path

import pytest

CORPUS = Path(__file__).resolve().parents[2] / "corpus"


@pytest.mark.parametrize("check, name", [
    ("buffer-alias", "scaled-views.cl"),
    ("buffer-alias", "scaled-views.comp"),
    ("constant-pointer", "uneven-reads.cl"),
    ("uniform-index", "vector-or-scale.cl"),
])
def test_a_hint_needs_its_check_selected(kcheck, check, name):
    path = CORPUS / check / name
    assert kcheck.json(path)["findings"] == []
    selected = kcheck.json(path, "--select", check)["findings"]
    assert [(f["check"], f["severity"]) for f in selected] == [(check, "note")]


@pytest.mark.parametrize("fixed, moving", [("signal", "taps"), ("gain", "signal"), ("p", "q")])
@pytest.mark.parametrize("start, severity", [("0", "note"), ("-3", "warning")])
def test_a_weighted_sum_is_judged_by_its_shape(kcheck, fixed, moving, start, severity):
    (kcheck.folder / "k.cl").write_text(f"""
kernel void k(global const float *{fixed}, global const float *{moving}, global float *out) {{
    int id = get_global_id(0);
    float sum = 0;
    for (int k = {start}; k <= 3; k++)
        sum += {fixed}[id] * {moving}[k + 3];
    out[id] = sum;
}}
""")
    found = kcheck.json("k.cl")["findings"]
    assert [(f["check"], f["severity"]) for f in found] == [("uniform-index", severity)]
