"""What gdb needs to know about work-items, vectors and images."""

from . import focus, images, revival, vectors, work_items


def install() -> None:
    for part in focus.install, images.install, revival.install, vectors.install, work_items.install:
        part()
