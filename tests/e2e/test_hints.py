"""Hints are shown only when their check is selected by name."""
from pathlib import Path

import pytest

CORPUS = Path(__file__).resolve().parents[2] / "corpus"


@pytest.mark.parametrize("check, name", [
    ("buffer-alias", "scaled-views.cl"),
    ("buffer-alias", "scaled-views.comp"),
    ("constant-pointer", "uneven-reads.cl"),
])
def test_a_hint_needs_its_check_selected(kcheck, check, name):
    path = CORPUS / check / name
    assert kcheck.json(path)["findings"] == []
    selected = kcheck.json(path, "--select", check)["findings"]
    assert [(f["check"], f["severity"]) for f in selected] == [(check, "note")]
