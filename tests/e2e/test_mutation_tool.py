"""The mutation test's edits, and its references' power to tell a faulty kernel from a sound one."""
import shutil

import pytest

from tests.mutation import reference
from tests.mutation.mutators import MUTATORS
from tests.mutation.sample import draw, establish
from tests.mutation.subjects import corpus_subjects
from tests.mutation.syntax import code_of, functions

KERNEL = """\
__kernel void k(__global float *a, int n) { // barrier(0);
    int x = get_global_id(0);
    if (x >= n) return;
    float sum = 0.0f;
    for (int i = 0; i != 4; i++)
        for (int j = 0; j < 2; j++)
            sum += a[min(i + j, n - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
}
"""


@pytest.mark.parametrize("kind, lines", [
    ("barrier", [";"]),
    ("guard", [";"]),
    ("bound", ["if (x > n) return;", "for (int j = 0; j <= 2; j++)", "sum += a[min(i + j, n)];"]),
    ("initialiser", ["float sum;", "for (int i; i != 4; i++)", "for (int j; j < 2; j++)"]),
    ("counter", ["sum += a[min(i + i, n - 1)];"]),
])
def test_each_edit_changes_one_line(kind, lines):
    code = code_of(KERNEL)
    mutants = [edit.apply(KERNEL) for edit in MUTATORS[kind](code, functions(code)[0])]
    assert [now.strip() for mutant in mutants
            for was, now in zip(KERNEL.split("\n"), mutant.split("\n"), strict=True)
            if was != now] == lines


@pytest.mark.parametrize("name, shows", [
    pytest.param("transpose-padded.cl", "Oclgrind: ", marks=pytest.mark.skipif(
        not shutil.which("oclgrind"), reason="Debian 13 has no Oclgrind")),
    ("transpose-strips.comp", "result: the buffers differ"),
])
def test_reference_shows_a_missing_barrier(name, shows, tmp_path, monkeypatch):
    monkeypatch.setattr(reference, "CACHE", tmp_path)
    subjects = [subject for subject in corpus_subjects() if subject.name == name]
    truth = establish(draw(subjects, "barrier", 1, seed=1)[0])
    assert truth.evidence.startswith(shows)
    same = subjects[0].run(subjects[0].text + "\n", truth.launch)
    assert reference.evidence(subjects[0].run_unchanged(truth.launch), same) is None
