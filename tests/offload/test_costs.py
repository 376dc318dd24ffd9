"""What an offload's stages cost and how they overlap, on a machine with round numbers."""

import re

import pytest

from host_programs import faults, seconds, spans

MB = 2**20


def machine(duplex=True, cards=1, **costs):
    link = {
        "bandwidth_to_card": "2 GB/s",
        "bandwidth_to_host": "4 GB/s",
        "latency_to_card": "10 us",
        "latency_to_host": "20 us",
        "duplex": duplex,
    }
    offload = {
        "card_start": "100 ms",
        "thread_start": "1 ms",
        "launch": "50 us",
        "allocation_small_pages": "2 s/GB",
        "allocation_large_pages": "0.5 s/GB",
        "first_allocation_factor": 0,
        "release": "0 s/GB",
    }
    own = {"cards": cards, "link": link, "offload": offload | costs}
    return {"extends": "knc-7120p", "openmp": {"runtime_start": "0 s"}} | own


KEPT_PAIR = """
a, b = np.ones(2**20), np.ones(2**20)
host.transfer(in_=[a, b], free_if=False)
start = host.time()
{}
took = host.time() - start
host.transfer(nocopy=[a, b], free_if=True)
return took
"""


def test_a_synchronous_offload_is_the_sum_of_its_stages(program):
    result = program("host.offload(bump, np.zeros(2**20))", machine=machine())
    split = result.offload.split
    assert split.startup_s == pytest.approx(0.1 + 3 * 0.001)
    assert split.allocation_s == pytest.approx(8 * MB * 2e-9)
    assert split.transfer_s == pytest.approx(8 * MB / 2e9 + 10e-6 + 8 * MB / 4e9 + 20e-6)
    assert split.launch_s == pytest.approx(50e-6)
    assert split.hidden_transfer_s == split.idle_s == 0
    stages = split.startup_s + split.allocation_s + split.transfer_s + split.launch_s
    assert result.time_s == pytest.approx(stages + split.compute_s)


@pytest.mark.parametrize(("threshold", "rate"), [("8M", 0.5e-9), ("8193", 2e-9), ("8193B", 0.5e-9)])
def test_buffers_from_the_threshold_up_get_large_pages(program, threshold, rate):
    body, env = "host.transfer(in_=np.zeros(2**20))", {"MIC_USE_2MB_BUFFERS": threshold}
    result = program(body, machine=machine(), env=env)
    assert seconds(result, "allocation") == pytest.approx(8 * MB * rate)


def test_a_signal_does_not_hide_allocation(program):
    body = "host.transfer(in_=np.zeros(2**20), signal=1)\nreturn host.time()"
    assert program(body, machine=machine()).value == pytest.approx(0.1 + 8 * MB * 2e-9)


@pytest.mark.parametrize(("duplex", "expected"), [(True, 1 / 2e9), (False, 1 / 2e9 + 1 / 4e9)])
def test_the_directions_overlap_only_on_a_duplex_link(program, duplex, expected):
    both = """
host.transfer(in_=a, signal=1, **KEPT)
host.transfer(out=b, signal=2, **KEPT)
host.wait(1, 2)"""
    result = program(KEPT_PAIR.format(both), machine=machine(duplex))
    assert result.value == pytest.approx(8 * MB * expected, rel=0.02)


def test_transfers_of_two_threads_share_the_link(program):
    both = """
threads = [host.spawn(host.transfer, in_=array, **KEPT) for array in (a, b)]
[host.join(thread) for thread in threads]"""
    result = program(KEPT_PAIR.format(both), machine=machine())
    first, second = spans(result, "transfer")[2:]
    assert first.end_s == pytest.approx(second.end_s)
    assert result.value == pytest.approx(2 * 8 * MB / 2e9, rel=0.01)


def test_dma_takes_bandwidth_from_a_kernel(program):
    def kernel_time(meanwhile):
        body = f"""
            import simphi
            a, b = simphi.array(2**27), simphi.array(2**27)
            host.transfer(in_=[a, b], free_if=False)
            host.offload(bump, x)
            host.offload(bump, a, nocopy=a, signal=1)
            {meanwhile}
            host.wait(1)
        """
        fast_link = machine() | {"link": {"bandwidth_to_card": "50 GB/s"}}
        last = spans(program(body, machine=fast_link, threads=240), "compute")[-1]
        return last.end_s - last.start_s

    assert 1.2 < kernel_time("host.transfer(in_=b, **KEPT)") / kernel_time("pass") < 1.7


def test_one_threads_kernels_take_turns_and_two_cards_work_at_once(program):
    def kernels(target):
        body = f"""
            host.offload(slow, x, 1000, signal=1)
            host.offload(slow, y, 1000, signal=2, target={target})
            host.wait(1)
            host.wait(2, target={target})
        """
        return spans(program(body, machine=machine(cards=2)), "compute")

    first, second = kernels(0)
    assert first.end_s <= second.start_s
    first, second = kernels(1)
    assert second.start_s < first.end_s


def test_the_host_computes_meanwhile_at_its_own_pace(program):
    body = """
        host.offload(bump, x)
        host.run(bump, y)
        host.offload(slow, x, 1000, signal=1)
        host.run(slow, y, 1000, threads=4)
        host.wait(1)
    """
    result = program(body, machine=machine())
    card, host = spans(result, "compute", "card 0")[-1], spans(result, "compute", "host")[-1]
    assert faults(result) == []
    assert host.start_s < card.start_s < host.end_s < card.end_s


@pytest.mark.parametrize(
    ("init", "expected"),
    [
        ("on_start", (0.1, 0.1, 0.1)),
        ("on_offload_all", (0, 0.1, 0.1)),
        ("on_offload", (0, 0.1, 0.2)),
    ],
)
def test_offload_init_says_when_cards_start(program, init, expected):
    body = (
        "return host.time(), host.transfer() or host.time(), host.transfer(target=1) or host.time()"
    )
    result = program(body, machine=machine(cards=2), env={"OFFLOAD_INIT": init})
    assert result.value == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("env", "threads"),
    [
        ({}, 240),
        ({"OMP_NUM_THREADS": 8}, 8),
        ({"OMP_NUM_THREADS": 8, "MIC_OMP_NUM_THREADS": 120}, 8),
        ({"OMP_NUM_THREADS": 8, "MIC_ENV_PREFIX": "MIC"}, 240),
        ({"MIC_OMP_NUM_THREADS": 120, "MIC_ENV_PREFIX": "MIC"}, 120),
        ({"P_OMP_NUM_THREADS": 120, "P_0_OMP_NUM_THREADS": 60, "MIC_ENV_PREFIX": "P"}, 60),
        ({"P_0_ENV": "OMP_NUM_THREADS=30|KMP_AFFINITY=compact", "MIC_ENV_PREFIX": "P"}, 30),
    ],
)
def test_the_variables_that_reach_the_card(program, env, threads):
    result = program("host.offload(bump, x)", env=env, threads=None)
    assert len(result.placement.cores) == threads
    ignored = "MIC_OMP_NUM_THREADS" in env and "MIC_ENV_PREFIX" not in env
    assert faults(result) == [("ignored-env", "warning")] * ignored


def test_offload_devices_renumbers_the_cards(program):
    env = {"OFFLOAD_DEVICES": "1,2", "OFFLOAD_REPORT": 3}
    result = program("host.transfer()\nreturn host.cards", machine=machine(cards=3), env=env)
    assert result.value == 2
    assert "logical card 0 = physical card 1" in result.stdout


def test_offload_report_has_intels_layout(program):
    def report(level):
        body = "host.offload(double, y, x, in_=x, out=y)"
        text = program(body, machine=machine(), env={"OFFLOAD_REPORT": level}).stdout
        return re.sub(r"0\.\d{6}", "T", text).split("\n")

    expected = [
        "[Offload] [MIC 0] [File]                    program.py",
        "[Offload] [MIC 0] [Line]                    32",
        "[Offload] [MIC 0] [Tag]                     Tag 0",
        "[Offload] [HOST]  [Tag 0] [CPU Time]        T(seconds)",
        "[Offload] [MIC 0] [Tag 0] [CPU->MIC Data]   8000 (bytes)",
        "[Offload] [MIC 0] [Tag 0] [MIC Time]        T(seconds)",
        "[Offload] [MIC 0] [Tag 0] [MIC->CPU Data]   8000 (bytes)",
        "",
        "",
    ]
    assert report(2) == expected
    assert report(1) == [line for line in expected if "Data" not in line]
    assert [line for line in report(3) if line in expected] == expected
