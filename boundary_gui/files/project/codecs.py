"""The parts that a schema is made of. Each turns a value into JSON and back, and refuses all else."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from ...engine.base import Array, InputError

Store = Callable[[Array], str]  # puts an array in the archive, and gives its name there
Fetch = Callable[[str], Array]


class Codec(Protocol):
    def write(self, value: Any, store: Store) -> Any: ...
    def read(self, stored: Any, fetch: Fetch) -> Any: ...


def _expect(stored: Any, *kinds: type) -> Any:
    if type(stored) not in kinds:
        raise ValueError(f"unexpected value {str(stored)[:40]}")
    return stored


@dataclass(frozen=True)
class Scalar:
    kinds: tuple[type, ...]

    def write(self, value: Any, store: Store) -> Any:
        return value.item() if isinstance(value, np.generic) else value

    def read(self, stored: Any, fetch: Fetch) -> Any:
        return _expect(stored, *self.kinds)


class Member:
    """An array, as the name of a member of the archive."""

    def write(self, value: Any, store: Store) -> str:
        return store(np.asarray(value))

    def read(self, stored: Any, fetch: Fetch) -> Array:
        return fetch(_expect(stored, str))


@dataclass(frozen=True)
class Maybe:
    codec: Codec

    def write(self, value: Any, store: Store) -> Any:
        return None if value is None else self.codec.write(value, store)

    def read(self, stored: Any, fetch: Fetch) -> Any:
        return None if stored is None else self.codec.read(stored, fetch)


@dataclass(frozen=True)
class Many:
    codec: Codec
    count: int | None = None

    def write(self, value: Any, store: Store) -> list[Any]:
        return [self.codec.write(item, store) for item in value]

    def read(self, stored: Any, fetch: Fetch) -> tuple[Any, ...]:
        if self.count not in (None, len(_expect(stored, list))):
            raise ValueError(f"{len(stored)} values in place of {self.count}")
        return tuple(self.codec.read(item, fetch) for item in stored)


@dataclass(frozen=True)
class Numbered:
    """A mapping from whole numbers, which JSON holds as text."""

    codec: Codec

    def write(self, value: Mapping[int, Any], store: Store) -> dict[str, Any]:
        return {str(number): self.codec.write(value[number], store) for number in sorted(value)}

    def read(self, stored: Any, fetch: Fetch) -> dict[int, Any]:
        return {int(number): self.codec.read(item, fetch) for number, item in _expect(stored, dict).items()}


@dataclass(frozen=True)
class Named:
    """A mapping from any text."""

    codec: Codec

    def write(self, value: Mapping[str, Any], store: Store) -> dict[str, Any]:
        return {name: self.codec.write(item, store) for name, item in value.items()}

    def read(self, stored: Any, fetch: Fetch) -> dict[str, Any]:
        return {name: self.codec.read(item, fetch) for name, item in _expect(stored, dict).items()}


@dataclass(frozen=True)
class Packed:
    """A mapping that may be too long for the index, as an array of its JSON's bytes; or null if empty."""

    codec: Codec

    def write(self, value: Any, store: Store) -> str | None:
        text = json.dumps(self.codec.write(value, store))
        return store(np.frombuffer(text.encode(), np.uint8)) if value else None

    def read(self, stored: Any, fetch: Fetch) -> Any:
        return self.codec.read(json.loads(fetch(_expect(stored, str)).tobytes()) if stored else {}, fetch)


@dataclass(frozen=True)
class Row:
    """A list of values, each of its own kind."""

    codecs: tuple[Codec, ...]

    def write(self, value: Any, store: Store) -> list[Any]:
        return [codec.write(item, store) for codec, item in zip(self.codecs, value, strict=True)]

    def read(self, stored: Any, fetch: Fetch) -> tuple[Any, ...]:
        return tuple(
            codec.read(item, fetch) for codec, item in zip(self.codecs, _expect(stored, list), strict=True)
        )


@dataclass(frozen=True)
class Record:
    """An object. Each key holds the attribute of its own name, or of the one given in `attributes`."""

    build: Callable[..., Any]  # from the attributes, as keywords
    keys: Mapping[str, Codec]
    attributes: Mapping[str, str] = field(default_factory=dict)

    def write(self, value: Any, store: Store) -> dict[str, Any]:
        return {
            key: each.write(getattr(value, self.attribute(key)), store) for key, each in self.keys.items()
        }

    def read(self, stored: Any, fetch: Fetch) -> Any:
        if unknown := _expect(stored, dict).keys() - self.keys.keys():
            raise InputError(
                f"The project has a part, '{min(unknown)[:40]}', that is not known: update Boundary."
            )
        return self.build(**{self.attribute(key): self.keys[key].read(stored[key], fetch) for key in stored})

    def attribute(self, key: str) -> str:
        return self.attributes.get(key, key)


@dataclass(frozen=True)
class OneOf:
    """One of several records, each of a class, told apart by the key `type`."""

    records: Mapping[str, Record]

    def write(self, value: Any, store: Store) -> dict[str, Any]:
        (name,) = (name for name, record in self.records.items() if record.build is type(value))
        return {"type": name} | self.records[name].write(value, store)

    def read(self, stored: Any, fetch: Fetch) -> Any:
        content = dict(_expect(stored, dict))
        return self.records[content.pop("type")].read(content, fetch)


TEXT, WHOLE, NUMBER, FLAG = Scalar((str,)), Scalar((int,)), Scalar((int, float)), Scalar((bool,))
ARRAY = Member()
PAIR = Many(NUMBER, 2)
