"""The chip: its tiles and cores, the threads on each, and how busy each was."""

from collections import defaultdict

from simphi.lab.views.places import hottest
from simphi.lab.views.rendering import notice, render
from simphi.result.record import Result


def chip_view(result: Result) -> str:
    placement, threads = result.placement, defaultdict(list)
    if not placement.cores:
        return notice("No threads have run.")
    for thread, core in enumerate(placement.cores):
        threads[core].append(thread)
    on_device = [x for x in result.loops if not x.on_host] or result.loops
    place = hottest(x for x in on_device if x.parallel) or hottest(on_device)
    return render("chip", placement=placement, threads=dict(threads), place=place)
