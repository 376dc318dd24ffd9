import csv
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simphi.diagnostics import InputError, Position
from simphi.machine.loading import load_machine
from simphi.machine.placement import place

TILES = {"KMP_TOPOLOGY_METHOD": "hwloc"}


def placed(machine="knl-7250", threads=None, affinity=None, offload=False, **env):
    return place(
        load_machine(machine, Position("test"), Path()),
        threads=threads,
        affinity=affinity,
        env=env,
        offload=offload,
        position=Position,
    )


def findings(placement):
    return [(found.id, found.position.file) for found in placement.diagnostics]


def test_every_recorded_placement():
    machines = {"60x4": "knc-5110p", "61x4": "knc-7120p", "68x4": "knl-7250", "34x2x4": "knl-7250"}
    with (Path(__file__).parent / "data/affinity.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert len(rows) == 344
    for row in rows:
        shape, _, offload = row["topology"].partition("-")
        env = TILES if shape == "34x2x4" else {}
        found = placed(machines[shape], int(row["threads"]), row["affinity"], bool(offload), **env)
        assert " ".join(map(str, found.cores)) == row["cores"], row


def test_defaults():
    native = placed("knc-7120p")
    assert (native.cores, native.affinity, native.diagnostics) == ((*range(61),) * 4, "scatter", ())
    assert placed("knc-7120p", offload=True).cores == (*range(60),) * 4
    assert len({native, placed("knc-7120p")}) == 1


def test_a_host_spreads_unbound_threads_over_sockets_then_cores():
    host = placed("xeon-e5-2670", threads=4)
    assert (host.cores, host.affinity, host.diagnostics) == ((0, 8, 1, 9), "none", ())


@pytest.mark.parametrize(
    ("setting", "cores"),
    [
        ({"affinity": "granularity=fine, Compact, 1, 0"}, [0, 1, 2, 3, 4]),
        ({"affinity": "scatter,1,0"}, [0, 1, 2, 3, 4]),
        ({"affinity": "scatter,2"}, [0, 0, 0, 0, 1]),
        ({"affinity": "compact,0,6"}, [1, 1, 2, 2, 2]),
        ({"affinity": "scatter,0,66"}, [66, 67, 0, 1, 2]),
        ({"affinity": "balanced,1,7"}, [0, 1, 2, 3, 4]),
        ({"affinity": "compact,2", **TILES}, [0, 2, 4, 6, 8]),
        ({"affinity": "granularity=core,compact"}, [0, 0, 0, 0, 1]),
        ({"affinity": "granularity=core,noduplicates,compact"}, [0, 1, 2, 3, 4]),
        ({"KMP_AFFINITY": "verbose,compact"}, [0, 0, 0, 0, 1]),
        ({"KMP_AFFINITY": "explicit,proclist=[3,68-72:2,{5,73}]"}, [3, 0, 2, 4, 5]),
        ({"KMP_AFFINITY": "proclist=[0,1,4,5,243]", "machine": "knc-7120p"}, [60, 0, 0, 1, 60]),
        ({"affinity": "close"}, [0, 0, 0, 0, 1]),
        ({"affinity": "close", "OMP_PLACES": "cores"}, [0, 1, 2, 3, 4]),
        # 68 places in 5 groups: 14, 14, 14, 13, 13.
        ({"OMP_PLACES": "cores"}, [0, 14, 28, 42, 55]),
        # 272 places in 5 groups: 55, 54, 55, 54, 54.
        ({"OMP_PROC_BIND": "SPREAD,close"}, [0, 13, 27, 41, 54]),
        ({"OMP_PLACES": "cores(3)", "OMP_PROC_BIND": "close"}, [0, 0, 1, 1, 2]),
        ({"OMP_PLACES": "{0:4:68}:5:2", "OMP_PROC_BIND": "close"}, [0, 2, 4, 6, 8]),
        ({"OMP_PLACES": "{7,75},{9:3:68},{2}", "OMP_PROC_BIND": "true"}, [7, 7, 9, 9, 2]),
        ({"KMP_HW_SUBSET": "3c@10,2t"}, [10, 11, 12, 10, 11]),
        ({"KMP_PLACE_THREADS": "3Cx2T", "affinity": "compact"}, [0, 0, 1, 1, 2]),
        ({"KMP_HW_SUBSET": "15L2,1c,1t", **TILES}, [0, 2, 4, 6, 8]),
    ],
)
def test_five_threads(setting, cores):
    placement = placed(threads=5, **setting)
    assert (list(placement.cores), placement.diagnostics) == (cores, ())


def test_close_spaces_out_the_surplus_unlike_balanced():
    cores = placed(threads=70, affinity="close", OMP_PLACES="cores").cores
    assert [core for core in range(68) if cores.count(core) == 2] == [0, 34]


@pytest.mark.parametrize(
    ("setting", "size"),
    [
        ({"OMP_NUM_THREADS": "12,2"}, 12),
        ({"OMP_NUM_THREADS": ""}, 272),
        ({"OMP_THREAD_LIMIT": "9"}, 9),
        ({"KMP_HW_SUBSET": "34c,2t"}, 68),
        ({"KMP_HW_SUBSET": "2t", "machine": "knl-pcie", "offload": True}, 134),
    ],
)
def test_team_size(setting, size):
    assert len(placed(**setting).cores) == size


def test_the_scenario_wins_over_the_environment():
    placement = placed(threads=2, affinity="compact", OMP_NUM_THREADS="9", KMP_AFFINITY="scatter")
    assert placement.cores == (0, 0)
    assert [found.severity for found in placement.diagnostics] == ["note", "note"]


@pytest.mark.parametrize(
    ("setting", "finding", "size", "last_core"),
    [
        ({"threads": 273}, ("oversubscribed", "threads"), 273, 0),
        ({"threads": 2, "OMP_PROC_BIND": "master"}, ("oversubscribed", "env.OMP_PROC_BIND"), 2, 0),
        (
            {"machine": "knc-7120p", "offload": True, "KMP_AFFINITY": "norespect,compact"},
            ("reserved-core", "env.KMP_AFFINITY"),
            244,
            60,
        ),
        (
            {"threads": 4, "KMP_AFFINITY": "compact", "OMP_PROC_BIND": "spread"},
            ("setting-overridden", "env.OMP_PROC_BIND"),
            4,
            0,
        ),
        ({"threads": 4, "affinity": "none"}, ("unbound-threads", "affinity"), 4, 3),
        ({"KMP_HW_SUBSET": "69c,1t"}, ("setting-ignored", "env.KMP_HW_SUBSET"), 272, 67),
        ({"KMP_HW_SUBSET": "34c", **TILES}, ("setting-ignored", "env.KMP_HW_SUBSET"), 272, 67),
        ({"threads": 1, "affinity": "proclist=[999,5]"}, ("setting-ignored", "affinity"), 1, 5),
    ],
)
def test_warnings(setting, finding, size, last_core):
    placement = placed(**setting)
    assert findings(placement) == [finding]
    assert (len(placement.cores), placement.cores[-1]) == (size, last_core)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"affinity": "scater"}, "^affinity: .*Did you mean 'scatter'"),
        ({"affinity": "compact,scatter"}, "two types"),
        ({"affinity": "explicit"}, "go together"),
        ({"affinity": "proclist=[0-999999999]"}, "limit"),
        ({"affinity": "proclist=[999]"}, "no available processor"),
        ({"threads": 10**9}, "^threads: .*4096"),
        ({"OMP_NUM_THREADS": "0"}, "^env.OMP_NUM_THREADS: .*at least 1"),
        ({"KMP_AFFINITY": "spread"}, "OMP_PROC_BIND"),
        ({"KMP_PLACE_THREADS": "5Cx2Tx15O"}, "5c@15,2t"),
        ({"OMP_PLACES": "core"}, "Did you mean 'cores'"),
        ({"OMP_PLACES": "{0:9999}:9999"}, "limit"),
    ],
)
def test_refusals(setting, message):
    with pytest.raises(InputError, match=message):
        placed(**setting)


WORDS = "compact balanced explicit proclist= granularity= tile norespect cores close L2 c t"
TEXT = st.lists(st.sampled_from([*WORDS.split(), *"0127,,:-@[]{}() "]), max_size=8).map("".join)
NAMES = ["KMP_AFFINITY", "KMP_HW_SUBSET", "OMP_PLACES", "OMP_PROC_BIND", "OMP_NUM_THREADS"]


@pytest.mark.random
@settings(max_examples=300)
@given(st.sampled_from(NAMES), TEXT, st.sampled_from([{}, TILES]))
def test_any_text_gives_a_placement_or_a_refusal(name, text, tiles):
    try:
        placement = placed("knl-pcie", offload=True, **{name: text}, **tiles)
    except InputError as error:
        assert error.diagnostics[0].position.file == f"env.{name}"
    else:
        assert placement.cores and set(placement.cores) <= set(range(68))
