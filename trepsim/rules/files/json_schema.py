"""A JSON Schema of rule files, which gives editors their completion and hints."""

import json
import re
from dataclasses import dataclass
from typing import Any

from trepsim.rules.document import AXES, OF_FORMULAS, PREFIXES
from trepsim.rules.keys import Key
from trepsim.rules.schema import Game
from trepsim.shipped import REFERENCE

TEXT = {"type": "string"}
NOT_FOR_ONE_FILE = ("required", "title", "description", "default")
REMOVABLE = ("*.damage", "*.damage.*", *(f"{table}.*" for table in OF_FORMULAS))  # beside tables
Shape = dict[str, Any]


def _keys(**keys: Any) -> Shape:
    return {"type": "object", "properties": keys, "additionalProperties": False}


def json_schema() -> str:
    schema = Game.model_json_schema()
    models = schema.pop("$defs")
    columns = {"type": "object", "additionalProperties": TEXT}
    table = {"anyOf": [TEXT, _keys(file=TEXT, columns=columns)]}
    schema["properties"] |= {"extends": TEXT, "tables": _keys(fighters=table, weapons=table, attacks=table)}
    about = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "A trepsim rule file"}
    return json.dumps(about | _OneFile(models, _hints()).shape_of(schema, ""), indent=1)


def _hints() -> dict[str, str]:
    """The manual's own words for each key, from the rows of its tables, with * for a designer's name."""
    rows = re.findall(r"^\| (`.+?) \| (.+?) \|", REFERENCE.read_text("utf-8"), re.MULTILINE)
    hints: dict[str, str] = {}
    for keys, meaning in rows:
        without_links = re.sub(r"\[([^]]+)\]\(.+?\)", r"\1", meaning)
        for key in re.findall("`(.+?)`", keys):
            hints.setdefault(re.sub(r"\b[A-Z]\b", "*", key.strip("[]")), without_links)
    return hints


@dataclass(frozen=True)
class _OneFile:
    """The models' schema as one file may have it: any key may be left to the file that it extends."""

    models: dict[str, Shape]
    hints: dict[str, str]

    def shape_of(self, shape: Shape, key: str) -> Shape:
        shape = {name: part for name, part in self._followed(shape).items() if name not in NOT_FOR_ONE_FILE}
        if "anyOf" in shape:
            shape |= self._either([option for option in shape.pop("anyOf") if option != {"type": "null"}])
        if hint := self.hints.get(re.sub(r"^.*\.(?=effects\.\*)", "", key)):  # an effect is the same wherever it is
            shape["description"] = hint
        shape |= self._inner_shapes(shape, key)
        if key.endswith(("effects.*.set", "effects.*.hurt", "weapons.*.set")):  # `target.HP`, unquoted, is a table
            shape["properties"] = {prefix: dict(shape) for prefix in PREFIXES}
        if Key.read(key) in AXES or key == "promises.*.over":  # and so is a dotted key
            shape["additionalProperties"] = {"type": ["array", "object", "boolean", "string"]}
        if key and shape.get("type") == "object":
            shape |= _or_false(["object"])
        if "type" in shape and key.endswith(REMOVABLE):
            shape |= _or_false(shape["type"])
        return shape

    def _followed(self, shape: Shape) -> Shape:
        return self.models[shape["$ref"].rpartition("/")[2]] if "$ref" in shape else shape

    def _inner_shapes(self, shape: Shape, key: str) -> Shape:
        inner: Shape = {}
        if "anyOf" in shape:
            inner["anyOf"] = [self.shape_of(option, "") for option in shape["anyOf"]]
        if isinstance(shape.get("items"), dict):
            inner["items"] = self.shape_of(shape["items"], "")
        if "properties" in shape:
            parts = shape["properties"].items()
            inner["properties"] = {name: self.shape_of(part, f"{key}.{name}".lstrip(".")) for name, part in parts}
        if isinstance(shape.get("additionalProperties"), dict):
            inner["additionalProperties"] = self.shape_of(shape["additionalProperties"], f"{key}.*")
        return inner

    def _either(self, options: list[Shape]) -> Shape:
        """One shape of several types, where it can be. Under `anyOf`, an editor marks a whole table for one bad key."""
        options = [self._followed(option) for option in options]
        if len(options) == 1:
            return options[0]
        types = [option.get("type") for option in options]
        are_distinct = None not in types and len(set(types)) == len(types)
        if not are_distinct or any("const" in option or "enum" in option for option in options):
            return {"anyOf": options}
        return {name: part for option in options for name, part in option.items()} | {"type": types}


def _or_false(types: list[str]) -> Shape:
    """`false` removes what a base has."""
    return {"type": [*types, "boolean"], "not": {"const": True}}
