"""A kernel's source as tokens, and the few shapes that the rewrites look for in it."""
import re
from collections.abc import Iterator
from dataclasses import dataclass

TOKEN = re.compile(r"""
    ^[ \t]*\#(?:\\\n|[^\n])*\n? | //[^\n]*\n? | /\*.*?\*/ | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*'
  | \.?\d(?:[eEpP][-+]|[\w.])* | \w+ | \n | [^\S\n]+ | .""", re.VERBOSE | re.MULTILINE | re.DOTALL)
CLOSERS = {"(": ")", "{": "}", "[": "]"}

Tokens = list[str]


def tokens_of(text: str) -> Tokens:
    return TOKEN.findall(text)


def is_directive(token: str) -> bool:
    return token.lstrip().startswith("#")


def is_code(token: str) -> bool:
    return not (token.isspace() or token.startswith(("//", "/*")) or is_directive(token))


def code_places(tokens: Tokens) -> list[int]:
    return [place for place, token in enumerate(tokens) if is_code(token)]


def closer(tokens: Tokens, opening: int) -> int:
    depth = 0
    for place in range(opening, len(tokens)):
        depth += (tokens[place] in CLOSERS) - (tokens[place] in CLOSERS.values())
        if depth == 0:
            return place
    raise ValueError("a bracket is never closed")


def split_at_commas(tokens: Tokens) -> list[Tokens]:
    parts: list[Tokens] = [[]]
    depth = 0
    for token in tokens:
        depth += (token in CLOSERS) - (token in CLOSERS.values())
        if token == "," and depth == 0:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


@dataclass(frozen=True)
class Function:
    """Places among the tokens. `end` is that of the closing brace."""
    start: int
    name: int
    parameters: slice
    body: int
    end: int

    def is_kernel(self, tokens: Tokens) -> bool:
        return bool({"kernel", "__kernel"} & set(tokens[self.start:self.name]))


def functions(tokens: Tokens) -> Iterator[Function]:
    head: list[int] = []
    place = 0
    while place < len(tokens):
        token = tokens[place]
        end = closer(tokens, place) if token in CLOSERS else place
        if token == "{" and len(head) > 2 and tokens[head[-1]] == "(":
            parameters = slice(head[-1] + 1, closer(tokens, head[-1]))
            yield Function(head[0], head[-2], parameters, place, end)
            head = []
        elif token == ";" or is_directive(token):
            head = []
        elif is_code(token):
            head.append(place)
        place = end + 1


def preamble_end(tokens: Tokens) -> int:
    """The first place where a declaration may stand: after #version and #extension."""
    end = depth = 0
    is_open = False
    for place, token in enumerate(tokens):
        depth += bool(re.match(r"\s*#\s*if", token)) - bool(re.match(r"\s*#\s*endif", token))
        is_open |= bool(re.match(r"\s*#\s*(version|extension)", token))
        if is_open and depth == 0:
            end, is_open = place + 1, False
    return end
