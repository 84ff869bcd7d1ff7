"""Reads the text format of protocol buffers, in which Caffe describes a net."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

MAX_DEPTH = 32
TOKEN = re.compile(r"""\s+|#.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\w.+-]+|.""")
CLOSERS = {"{": "}", "<": ">"}


class NetError(Exception):
    """A net or its weights are wrong, or need something that is not supported."""


@dataclass
class Message:
    line: int = 1
    fields: dict[str, list[str | Message]] = field(default_factory=dict)

    def __contains__(self, name: str) -> bool:
        return name in self.fields

    def messages(self, name: str) -> list[Message]:
        found = self.fields.get(name, [])
        if any(isinstance(value, str) for value in found):
            raise NetError(f"'{name}' needs braces")
        return [value for value in found if isinstance(value, Message)]

    def message(self, name: str) -> Message:
        return (self.messages(name) or [Message(self.line)])[-1]

    def texts(self, name: str) -> list[str]:
        found = self.fields.get(name, [])
        if any(isinstance(value, Message) for value in found):
            raise NetError(f"'{name}' takes a value, not braces")
        return [value for value in found if isinstance(value, str)]

    def text(self, name: str, default: str = "") -> str:
        return (self.texts(name) or [default])[-1]

    def numbers(self, name: str) -> list[float]:
        try:
            numbers = [float(text.rstrip("fF")) for text in self.texts(name)]
        except ValueError:
            numbers = [math.nan]
        if not all(abs(number) < 3e38 for number in numbers):
            raise NetError(f"'{name}' must be a number")
        return numbers

    def number(self, name: str, default: float) -> float:
        return (self.numbers(name) or [default])[-1]

    def integers(self, name: str, least: int) -> list[int]:
        numbers = self.numbers(name)
        if any(number != int(number) or not least <= number < 2**31 for number in numbers):
            raise NetError(f"'{name}' must be a whole number, at least {least}")
        return [int(number) for number in numbers]

    def integer(self, name: str, default: int | None, least: int = 1) -> int:
        found = self.integers(name, least)
        if found:
            return found[-1]
        if default is None:
            raise NetError(f"it needs a {name}")
        return default

    def choice(self, name: str, words: str, default: str) -> str:
        """One of an enum's words, which the file may also give by its number."""
        known, text = words.split(), self.text(name, default)
        by_number = {str(number): word for number, word in enumerate(known)}
        if text not in known and text not in by_number:
            raise NetError(f"'{name}' must be one of {words}, not '{text}'")
        return by_number.get(text, text)

    def flag(self, name: str, default: bool) -> bool:
        return self.choice(name, "false true", "true" if default else "false") == "true"


class _Parser:
    def __init__(self, text: str) -> None:
        self.line = 1
        self.tokens = self._scan(text)
        self.token = next(self.tokens, "")

    def _scan(self, text: str) -> Iterator[str]:
        for match in TOKEN.finditer(text):
            token = match.group()
            self.line += token.count("\n")
            if not token.isspace() and token[0] != "#":
                yield token

    def take(self) -> str:
        taken, self.token = self.token, next(self.tokens, "")
        return taken

    def skip(self, *tokens: str) -> bool:
        return self.token in tokens and bool(self.take())

    def expected(self, what: str) -> NetError:
        found = repr(self.token[:40]) if self.token else "the end of the file"
        return NetError(f"line {self.line}: expected {what}, not {found}")

    def value(self, depth: int) -> str | Message:
        if self.token in CLOSERS:
            return self.message(CLOSERS[self.take()], depth + 1)
        if len(self.token) > 1 and self.token[0] in "\"'":
            return re.sub(r"\\(.)", r"\1", self.take()[1:-1])
        if not re.match(r"[\w.+-]", self.token):
            raise self.expected("a value")
        return self.take()

    def message(self, closer: str, depth: int) -> Message:
        if depth > MAX_DEPTH:
            raise NetError(f"line {self.line}: more than {MAX_DEPTH} levels of braces")
        message = Message(self.line)
        while self.token != closer:
            if not self.token.isidentifier():
                raise self.expected("a field's name")
            name, values = self.take(), []
            self.skip(":")
            if self.skip("["):
                while not self.skip("]"):
                    values.append(self.value(depth))
                    self.skip(",")
            else:
                values.append(self.value(depth))
            message.fields.setdefault(name, []).extend(values)
            self.skip(",", ";")
        self.take()
        return message


def parse(text: str) -> Message:
    return _Parser(text).message("", 0)
