"""No mutant that Oclgrind faults may be proved safe under the launch that shows it."""
import re
import struct
import tempfile
from pathlib import Path

from tests.mutation.host import contents
from tests.mutation.oclgrind_host import element
from tests.mutation.sample import Truth
from tests.support.report import ask

CHECKS = {"Invalid": "out-of-bounds", "Index": "out-of-bounds", "data race": "data-race",
          "divergence": "barrier-divergence"}
QUALIFIER = re.compile(r"\b(__)?(global|local|constant|const|restrict|volatile|\w+_only)\b")


def facts_of(head: str, words: str, data_folder: Path | None) -> list[str]:
    """The launch as the Oclgrind host reads it, in kcheck's options. Data go in the folder."""
    launch = dict(word.split("=") for word in words.split())
    facts = [text for size in ("global", "local")
             for text in (f"--{size}-size", launch[size].replace("x", ","))]
    listed = re.sub(r"__attribute__\s*\(\(.*?\)\)\)?", "", head, flags=re.DOTALL).partition("(")[2]
    for parameter in filter(str.strip, listed.rpartition(")")[0].split(",")):
        *kinds, name = re.findall(r"\w+", QUALIFIER.sub("", parameter)) or [""]
        code, lanes = element(" ".join(kinds))
        default = "*local" if re.search(r"local\b", parameter) else "*buffer"
        if "*" in parameter and default == "*buffer" and data_folder:
            data = data_folder / f"{name}.raw"
            data.write_bytes(contents(name, launch.get(name) or launch[default], code, lanes))
            facts += ["--buffer", f"{name}={data.stat().st_size}B:@{data}"]
        elif "*" in parameter:
            count = int((launch.get(name) or launch[default]).split(":")[0])
            facts += ["--buffer", f"{name}={count * lanes * struct.calcsize(code)}B"]
        elif kinds == ["image2d_t"]:
            facts += ["--image", f"{name}={launch.get(name) or launch['*image']}"]
        elif kinds and re.fullmatch(r"(u|unsigned )?(char|short|int|long)\d*", " ".join(kinds)):
            facts += ["--arg", f"{name}={launch.get(name) or launch['*int']}"]
    return facts


def faulted_check(truth: Truth) -> str | None:
    said = truth.evidence if str(truth.evidence).startswith("Oclgrind") else ""
    return next((check for words, check in CHECKS.items() if words in str(said)), None)


def is_wrongly_proved(kcheck: Path, truth: Truth) -> bool:
    """Data are stated only where a clause may rest on them. One that is then left is no excuse."""
    subject = truth.mutant.subject
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, subject.path.name).write_text(truth.mutant.text)
        for data_folder in (None, Path(scratch)):
            facts = facts_of(subject.functions[0].head, str(truth.launch), data_folder)
            [kernel] = ask(kcheck, ["contract", subject.path.name, *subject.flags, "--kernel",
                                    subject.kernel, *facts], Path(scratch)).kernels
            is_proved = faulted_check(truth) in kernel["proved"]
            if not is_proved or not kernel["needs"]:
                break
    return is_proved
