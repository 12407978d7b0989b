"""A JSON Schema of rule files, which gives editors their completion and hints."""

import json
import re
from typing import Any

from trepsim.rules.document import AXES, OF_FORMULAS, PREFIXES
from trepsim.rules.schema import Game
from trepsim.shipped import REFERENCE

TEXT = {"type": "string"}


def _keys(**keys: Any) -> dict[str, Any]:
    return {"type": "object", "properties": keys, "additionalProperties": False}


def _either(options: list[dict[str, Any]], models: dict[str, Any]) -> dict[str, Any]:
    """One shape of several types, where it can be. Under `anyOf`, an editor marks a whole table for one bad key."""
    options = [models[option["$ref"].rpartition("/")[2]] if "$ref" in option else option for option in options]
    types = [option.get("type") for option in options]
    if len(options) == 1:
        return options[0]
    if None in types or len(set(types)) < len(types) or any("const" in o or "enum" in o for o in options):
        return {"anyOf": options}
    return {name: part for option in options for name, part in option.items()} | {"type": types}


def json_schema() -> str:
    schema = Game.model_json_schema()
    models = schema.pop("$defs")
    columns = {"type": "object", "additionalProperties": TEXT}
    table = {"anyOf": [TEXT, _keys(file=TEXT, columns=columns)]}
    schema["properties"] |= {"extends": TEXT, "tables": _keys(fighters=table, weapons=table)}
    # The hints are the manual's own words: the rows of its tables of keys, with * for a designer's name.
    rows = re.findall(r"^\| (`.+?) \| (.+?) \|", REFERENCE.read_text("utf-8"), re.MULTILINE)
    hints = {
        re.sub(r"\b[A-Z]\b", "*", key.strip("[]")): re.sub(r"\[([^]]+)\]\(.+?\)", r"\1", hint)  # without links
        for keys, hint in reversed(rows)
        for key in re.findall("`(.+?)`", keys)
    }

    def written(shape: dict[str, Any], key: str) -> dict[str, Any]:
        """A part of the models' schema as one file may have it: any key may be left to the file that it extends."""
        shape = models[shape["$ref"].rpartition("/")[2]] if "$ref" in shape else shape
        shape = {
            name: part for name, part in shape.items() if name not in ("required", "title", "description", "default")
        }
        if "anyOf" in shape:
            shape |= _either([option for option in shape.pop("anyOf") if option != {"type": "null"}], models)
        if "anyOf" in shape:
            shape["anyOf"] = [written(option, "") for option in shape["anyOf"]]
        if hint := hints.get(re.sub(r"^.*\.(?=effects\.\*)", "", key)):  # an effect is the same wherever it is
            shape["description"] = hint
        if isinstance(shape.get("items"), dict):
            shape["items"] = written(shape["items"], "")
        if "properties" in shape:
            shape["properties"] = {
                name: written(part, f"{key}.{name}".lstrip(".")) for name, part in shape["properties"].items()
            }
        if isinstance(shape.get("additionalProperties"), dict):
            shape["additionalProperties"] = written(shape["additionalProperties"], f"{key}.*")
        if key.endswith(("effects.*.set", "effects.*.hurt", "weapons.*.set")):  # `target.HP`, unquoted, is a table
            shape["properties"] = {prefix: dict(shape) for prefix in PREFIXES}
        if tuple(key.split(".")) in AXES or key == "promises.*.over":  # and so is a dotted key
            shape["additionalProperties"] = {"type": ["array", "object", "boolean", "string"]}
        if key and shape.get("type") == "object":
            shape |= {"type": ["object", "boolean"], "not": {"const": True}}  # `false` removes a table
        is_entry = key.endswith(("*.damage", "*.damage.*", *(f"{table}.*" for table in OF_FORMULAS)))
        if is_entry and "type" in shape:  # or one of these
            shape |= {"type": [*shape["type"], "boolean"], "not": {"const": True}}
        return shape

    about = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "A trepsim rule file"}
    return json.dumps(about | written(schema, ""), indent=1)
