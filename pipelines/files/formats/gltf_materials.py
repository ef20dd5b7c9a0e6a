"""glTF's materials. Its colours are linear, and ours are sRGB."""

import io
from typing import Any

import numpy as np

from pipelines.files.formats.gltf_container import Reader, Writer
from pipelines.files.geometry import Material, TextureMap
from pipelines.files.photos import open_image

_PBR = "pbrMetallicRoughness"
_UNLIT = "KHR_materials_unlit"
# A map's role, in lower case -> the object that holds it in glTF, if not the material, and its key.
_SLOTS = {
    "map_kd": (_PBR, "baseColorTexture"),
    "norm": (None, "normalTexture"),
    "map_ke": (None, "emissiveTexture"),
    "map_ao": (None, "occlusionTexture"),
    "map_orm": (_PBR, "metallicRoughnessTexture"),
}
_KEPT_FIELDS = ("alphaMode", "alphaCutoff", "doubleSided", "emissiveFactor")
# glTF's own default is polished metal. A scan is matt, and open surfaces show their backs.
_SCAN_FIELDS = {_PBR: {"metallicFactor": 0.0}, "doubleSided": True}
_MEDIA_TYPES = {b"\x89P": "image/png", b"\xff\xd8": "image/jpeg"}


def to_linear(srgb: np.ndarray) -> np.ndarray:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: np.ndarray) -> np.ndarray:
    linear = linear.clip(0, 1)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def read_material(reader: Reader, index: int) -> Material:
    source = reader.document["materials"][index]
    pbr = source.get(_PBR, {})
    *linear, opacity = pbr.get("baseColorFactor", (1.0, 1.0, 1.0, 1.0))
    red, green, blue = to_srgb(np.array(linear, dtype=float)).round(6).tolist()
    maps = {}
    for role, (holder, key) in _SLOTS.items():
        name, image = _read_texture(reader, (pbr if holder else source).get(key))
        if image:
            maps[role] = TextureMap(role, name, image)
    texture = maps.pop("map_kd", None)
    fields = {key: source[key] for key in _KEPT_FIELDS if key in source}
    fields[_PBR] = {key: pbr[key] for key in ("metallicFactor", "roughnessFactor") if key in pbr}
    if _UNLIT in source.get("extensions", {}):
        fields["extensions"] = {_UNLIT: {}}
    return Material(
        name=str(source.get("name") or f"material_{index}"),
        colour=(red, green, blue, float(opacity)),
        texture=texture.image if texture else None,
        texture_name=texture.name if texture else "",
        other_maps=tuple(maps.values()),
        gltf_fields=fields,
    )


def read_uvs(reader: Reader, primitive: dict[str, Any]) -> np.ndarray | None:
    """(V, 2) for the primitive's colour texture, with the origin at the bottom left."""
    has_material = "material" in primitive
    material = reader.document["materials"][primitive["material"]] if has_material else {}
    use = material.get(_PBR, {}).get("baseColorTexture", {})
    accessor = primitive["attributes"].get(f"TEXCOORD_{use.get('texCoord', 0)}")
    if accessor is None:
        return None
    uvs = reader.array(accessor)
    if moved := use.get("extensions", {}).get("KHR_texture_transform"):
        cosine, sine = np.cos(angle := moved.get("rotation", 0)), np.sin(angle)
        uvs = (uvs * moved.get("scale", 1)) @ [[cosine, -sine], [sine, cosine]]
        uvs += moved.get("offset", 0)
    return flip_uvs(uvs)


def flip_uvs(uvs: np.ndarray) -> np.ndarray:
    """Move the origin of (N, 2) between the texture's top left and its bottom left."""
    return np.column_stack([uvs[:, 0], 1 - uvs[:, 1].astype(np.float32)]).astype(np.float32)


def write_material(writer: Writer, material: Material, textures: dict[bytes, int] | None) -> int:
    """Add `material`. `textures` remembers the images added so far; None means there are no UVs."""
    *srgb, opacity = material.colour
    fields = material.gltf_fields or _SCAN_FIELDS | ({"alphaMode": "BLEND"} if opacity < 1 else {})
    colour = [*to_linear(np.array(srgb)).clip(0, 1).tolist(), opacity]
    entry: dict[str, Any] = {"name": material.name, **fields}
    entry[_PBR] = {**entry[_PBR], "baseColorFactor": colour}
    for found in (
        TextureMap("map_Kd", material.texture_name, material.texture or b""),
        *material.other_maps,
    ):
        if found.image and found.role.lower() in _SLOTS and textures is not None:
            if found.image not in textures:
                textures[found.image] = _write_texture(writer, found.name, found.image)
            holder, key = _SLOTS[found.role.lower()]
            (entry[holder] if holder else entry)[key] = {"index": textures[found.image]}
    if "extensions" in entry:
        writer.document["extensionsUsed"] = [_UNLIT]
    return writer.add("materials", entry)


def _read_texture(reader: Reader, use: dict[str, Any] | None) -> tuple[str, bytes | None]:
    if use:
        texture = reader.document["textures"][use["index"]]
        for holder in (texture, *texture.get("extensions", {}).values()):
            if "source" in holder:
                return reader.image(holder["source"])
    return "", None


def _write_texture(writer: Writer, name: str, image: bytes) -> int:
    if image[:2] not in _MEDIA_TYPES:  # glTF takes only these.
        with open_image(image, name) as picture, io.BytesIO() as png:
            mode = "RGBA" if picture.has_transparency_data else "RGB"
            picture.convert(mode).save(png, "PNG", compress_level=1)
            name, image = name.rpartition(".")[0], png.getvalue()
    entry = {
        "name": name,
        "mimeType": _MEDIA_TYPES[image[:2]],
        "bufferView": writer.add_view(image),
    }
    return writer.add("textures", {"source": writer.add("images", entry)})
