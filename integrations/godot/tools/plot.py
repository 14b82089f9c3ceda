#!/usr/bin/env python3
"""Usage: plot.py TRACKS.csv PICTURE.png

Draws the tracks that `--tracks` wrote: from above, from the side, and against time. Needs matplotlib.
"""

import csv
import sys
from collections import defaultdict

import matplotlib.pyplot as plt

RADIUS = 0.3

if len(sys.argv) != 3:
    sys.exit(__doc__)
tracks = defaultdict(lambda: defaultdict(list))
with open(sys.argv[1]) as file:
    for row in csv.DictReader(file):
        for column in ("time", "x", "y", "z"):
            tracks[row["object"]][column].append(float(row[column]))

figure, views = plt.subplot_mosaic("AT;AT;ST", figsize=(16, 8), layout="constrained")
for track in tracks.values():
    colour = "tab:blue" if track["x"][0] < 0 else "tab:orange"
    for view, across, up in (("A", "x", "z"), ("S", "x", "y"), ("T", "time", "x")):
        views[view].plot(track[across], track[up], color=colour, linewidth=0.6)
        views[view].set(xlabel=across, ylabel=up)
    views["A"].add_patch(plt.Circle((track["x"][-1], track["z"][-1]), RADIUS, fill=False, zorder=3))
views["A"].set_aspect("equal")
views["S"].set_ylim(-0.5, views["S"].get_ylim()[1] + 0.5)
figure.savefig(sys.argv[2], dpi=100)
