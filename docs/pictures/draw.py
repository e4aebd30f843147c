"""Draw the README's pictures again: python docs/pictures/draw.py"""

from pathlib import Path

import slopewise as sw

PICTURES = {
    "scatter": sw.lm("bwt ~ lwt + smoke", "example:birthwt").plot("scatter"),
    "forest": sw.lm("bwt ~ age + lwt + race + smoke", "example:birthwt").plot("forest"),
}

for name, figure in PICTURES.items():
    figure.savefig(Path(__file__).with_name(f"{name}.png"), dpi=130, metadata={"Software": None})
