#!/usr/bin/env python3
"""Usage: city.py TILES_A_SIDE SEED OUT.obj

Lays out a city of 12 m tiles. They are the models of Kenney's Starter Kit City Builder (CC0), which it reads from
`levels/city_kit` in the folder that POPULACE_DATA names.
"""
import functools
import json
import os
import random
import struct
import sys
from pathlib import Path

if len(sys.argv) != 4 or "POPULACE_DATA" not in os.environ:
    sys.exit(__doc__)

KIT = Path(os.environ["POPULACE_DATA"]) / "levels" / "city_kit"
SIDE = 12
PLOTS = ["building-garage", "building-small-a", "building-small-b", "building-small-c", "building-small-d",
         "grass-trees", "grass", "pavement", "pavement-fountain"]


@functools.cache
def load(name: str) -> tuple[list[tuple[float, ...]], list[int]]:
    """The welded vertices and the indices of a tile's one mesh."""
    glb = (KIT / f"{name}.glb").read_bytes()
    length = struct.unpack("<I", glb[12:16])[0]
    scene, buffer = json.loads(glb[20:20 + length]), glb[28 + length:]

    def read(index: int, width: int) -> list[tuple[float, ...]]:
        accessor = scene["accessors"][index]
        view = scene["bufferViews"][accessor["bufferView"]]
        layout = f"<{width}" + {5126: "f", 5125: "I", 5123: "H", 5121: "B"}[accessor["componentType"]]
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        stride = view.get("byteStride", struct.calcsize(layout))
        return [struct.unpack_from(layout, buffer, start + stride * row) for row in range(accessor["count"])]

    primitive = scene["meshes"][0]["primitives"][0]
    welded: dict[tuple[float, ...], int] = {}
    numbers = [welded.setdefault(vertex, len(welded)) for vertex in read(primitive["attributes"]["POSITION"], 3)]
    return list(welded), [numbers[int(index)] for index, in read(primitive["indices"], 1)]


def pick(column: int, row: int, dice: random.Random) -> tuple[str, int]:
    """A tile's name and its quarter turns. Every third row and column is a road."""
    if column % 3 == 0 and row % 3 == 0:
        return "road-intersection", 0
    if column % 3 == 0 or row % 3 == 0:
        return dice.choice(["road-straight", "road-straight-lightposts"]), int(column % 3 != 0)
    return dice.choice(PLOTS), dice.randrange(4)


tiles, dice, first = int(sys.argv[1]), random.Random(int(sys.argv[2])), 1
with open(sys.argv[3], "w") as out:
    for column in range(tiles):
        for row in range(tiles):
            name, turns = pick(column, row, dice)
            vertices, indices = load(name)
            print(f"o tile_{column}_{row}", file=out)
            for x, y, z in vertices:
                for _ in range(turns):
                    x, z = z, -x
                x, z = x + column - tiles / 2 + 0.5, z + row - tiles / 2 + 0.5
                print(f"v {x * SIDE:.3f} {y * SIDE * 0.75:.3f} {z * SIDE:.3f}", file=out)
            for at in range(0, len(indices), 3):
                print("f", *(index + first for index in indices[at:at + 3]), file=out)
            first += len(vertices)
