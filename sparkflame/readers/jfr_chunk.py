"""Decodes one chunk of a JFR file, by the description of its types that the chunk itself holds."""

from __future__ import annotations

import struct
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

HEADER = struct.Struct(">4sHHqqqqqqqi")

_METADATA, _CONSTANTS = 0, 1
_VALUES_PER_BYTE = 8
_FIXED = {"boolean": ">?", "byte": ">b", "float": ">f", "double": ">d"}
_INTEGERS = {"char", "short", "int", "long"}


class _Field(NamedTuple):
    name: str
    type: int
    is_array: bool
    is_constant: bool


class _Element(NamedTuple):
    name: str
    attributes: dict[str, str]
    children: list[_Element]


class Chunk:
    """A field that refers to a constant holds its key; `constant` looks that up."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        _, _, _, _, _, metadata, nanos, length, self._start_ticks, self._frequency, _ = (
            HEADER.unpack_from(data)
        )
        self.start_micros, self.end_micros = nanos / 1000, (nanos + length) / 1000
        self._values_left = _VALUES_PER_BYTE * len(data)
        self._kinds: set[int] = set()
        self._position = metadata
        self.type_names: dict[int, str] = {}
        self._fields: dict[int, list[_Field]] = {}
        self._pools: dict[str, dict[int, Any]] = {}
        self._read_metadata()
        for kind in self._event_types():
            self._kinds.add(kind)
            if kind == _CONSTANTS:
                self._read_constants()

    def constant(self, type_name: str, key: int) -> Any:
        return self._pools.get(type_name, {}).get(key)

    def text(self, value: Any) -> str:
        """A string, which may have been written as a reference."""
        found = self.constant("java.lang.String", value) if isinstance(value, int) else value
        return found if isinstance(found, str) else ""

    def micros(self, ticks: int) -> float:
        return float(ticks * 1e6 / self._frequency)

    def epoch_micros(self, ticks: int) -> float:
        return float(self.start_micros + self.micros(ticks - self._start_ticks))

    def events(self, names: Container[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        wanted = {x for x in self._kinds if x > _CONSTANTS and self.type_names.get(x, "") in names}
        for kind in self._event_types() if wanted else ():
            if kind in wanted:
                yield self.type_names[kind], self._value(kind)

    def _event_types(self) -> Iterator[int]:
        """Stands at each event's fields in turn."""
        start = HEADER.size
        while start < len(self._data):
            self._position = start
            size = self._number()
            if size < 2:
                raise ValueError("an event has no size")
            yield self._number()
            start += size

    def _number(self) -> int:
        data, position = self._data, self._position
        value = shift = 0
        while shift < 56 and data[position] > 127:
            value |= (data[position] & 127) << shift
            shift += 7
            position += 1
        self._position = position + 1
        return int(value | data[position] << shift)

    def _count(self) -> range:
        count = self._number()
        if count > len(self._data) - self._position:
            raise ValueError("a length is longer than the file")
        self._use(count)
        return range(count)

    def _use(self, values: int) -> None:
        """A type with no fields takes no bytes, and events may claim to overlap."""
        self._values_left -= values
        if self._values_left < 0:
            raise ValueError("it describes more values than it has bytes for")

    def _string(self) -> str | int | None:
        form = self._number()
        if form < 2:
            return "" if form else None
        if form == 2:
            return self._number()
        length = self._count()
        if form == 4:
            units = b"".join(self._number().to_bytes(2, "big") for _ in length)
            return units.decode("utf-16-be", "replace")
        self._position += len(length)
        encoded = self._data[self._position - len(length) : self._position]
        return encoded.decode("utf-8" if form == 3 else "latin-1", "replace")

    def _value(self, kind: int) -> Any:
        name = self.type_names[kind]
        if name in _INTEGERS:
            return self._number()
        if name in _FIXED:
            (value,) = struct.unpack_from(_FIXED[name], self._data, self._position)
            self._position += struct.calcsize(_FIXED[name])
            return value
        if name == "java.lang.String":
            return self._string()
        self._use(1 + len(self._fields[kind]))
        return {
            field.name: [self._item(field) for _ in self._count()]
            if field.is_array
            else self._item(field)
            for field in self._fields[kind]
        }

    def _item(self, field: _Field) -> Any:
        return self._number() if field.is_constant else self._value(field.type)

    def _read_metadata(self) -> None:
        for _ in ("size", "type", "start", "duration", "id"):
            self._number()
        strings = [str(self._string()) for _ in self._count()]

        def element() -> _Element:
            name = strings[self._number()]
            attributes = {strings[self._number()]: strings[self._number()] for _ in self._count()}
            return _Element(name, attributes, [element() for _ in self._count()])

        for part in element().children:
            for described in part.children:
                if described.name == "class":
                    kind = int(described.attributes["id"])
                    self.type_names[kind] = described.attributes["name"]
                    fields = (
                        each.attributes for each in described.children if each.name == "field"
                    )
                    self._fields[kind] = [
                        _Field(
                            each["name"],
                            int(each["class"]),
                            each.get("dimension") == "1",
                            each.get("constantPool") == "true",
                        )
                        for each in fields
                    ]

    def _read_constants(self) -> None:
        for _ in ("start", "duration", "previous", "flags"):
            self._number()
        for _ in self._count():
            kind = self._number()
            pool = self._pools.setdefault(self.type_names[kind], {})
            for _ in self._count():
                key = self._number()
                pool[key] = self._value(kind)
