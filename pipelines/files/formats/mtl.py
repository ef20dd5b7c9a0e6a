"""OBJ's material libraries."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pipelines.files.companions import Companions, TextureWriter, base_name
from pipelines.files.geometry import Material, TextureMap

_MAP_KEYWORD = re.compile(r"map_\w+|bump|norm|disp|decal|refl", re.IGNORECASE)
# What may stand before a map's file name, which itself may hold spaces.
_MAP_OPTIONS = re.compile(
    r"(-(imfchan|type)\s+\w+\s+|-[a-z]+(\s+(on|off|[-+]?[\d.]+)(?=\s))+\s+)*", re.IGNORECASE
)


def read_materials(path: Path, companions: Companions) -> dict[str, Material]:
    materials: dict[str, Material] = {}
    name = None
    for keyword, rest in _statements(companions.read(path).decode("utf-8-sig", errors="replace")):
        if keyword.lower() == "newmtl":
            name = rest
            materials[name] = Material(name)
        elif name is not None and _MAP_KEYWORD.fullmatch(keyword):
            options, file = _split_map(rest)
            if image := companions.texture(file, path):
                found = TextureMap(keyword, base_name(file), image, options)
                materials[name] = _with_map(materials[name], found)
        elif name is not None:
            lines = (*materials[name].mtl_lines, f"{keyword} {rest}")
            materials[name] = replace(materials[name], mtl_lines=lines)
    return {name: replace(m, colour=_colour(m)) for name, m in materials.items()}


def texture_names(library: str) -> list[str]:
    return [
        _split_map(rest)[1] for key, rest in _statements(library) if _MAP_KEYWORD.fullmatch(key)
    ]


def write_materials(path: Path, materials: dict[str, Material]) -> None:
    textures, lines = TextureWriter(path), []
    for name, material in materials.items():
        *colour, opacity = material.colour
        plain = ("Kd {:.6g} {:.6g} {:.6g}".format(*colour), f"d {opacity:.6g}", "illum 1")
        lines += [f"newmtl {name}", *(material.mtl_lines or plain)]
        if material.texture:
            lines.append(f"map_Kd {textures.write(material.texture_name, material.texture)}")
        for other in material.other_maps:
            words = (other.role, other.options, textures.write(other.name, other.image))
            lines.append(" ".join(filter(None, words)))
        lines.append("")
    path.write_text("\n".join(lines), encoding="utf-8")


def _statements(library: str) -> Iterator[tuple[str, str]]:
    for line in library.splitlines():
        words = line.split(maxsplit=1)
        if len(words) == 2 and not words[0].startswith("#"):
            yield words[0], words[1].strip()


def _split_map(statement: str) -> tuple[str, str]:
    options = _MAP_OPTIONS.match(statement)
    assert options
    return options[0].strip(), statement[options.end() :]


def _with_map(material: Material, found: TextureMap) -> Material:
    if found.role.lower() == "map_kd":
        return replace(material, texture=found.image, texture_name=found.name)
    return replace(material, other_maps=(*material.other_maps, found))


def _colour(material: Material) -> tuple[float, float, float, float]:
    def stated(keyword: str, count: int) -> Sequence[float]:
        pattern = rf"^{keyword}" + r"\s+(\d*\.?\d+(?:e-?\d+)?)" * count
        found = re.search(pattern, "\n".join(material.mtl_lines), re.MULTILINE | re.IGNORECASE)
        return [min(float(value), 1.0) for value in found.groups()] if found else [1.0] * count

    # Tools write any grey beside a texture, and mean the texture to show as it is.
    red, green, blue = (1.0, 1.0, 1.0) if material.texture else stated("Kd", 3)
    return red, green, blue, stated("d", 1)[0]
