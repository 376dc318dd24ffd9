"""Each mistake draws its diagnostic at its line, and its corrected twin draws none."""

import re

import pytest

from host_programs import TWO_CARDS, faults, source

# «wrong|right» is where the twins differ, and "# here" is the line to report.
ERRORS = {
    "bad-card-number": "host.offload(bump, x, target=«-2|-1»)  # here",
    "not-on-card: never allocated": """
        «pass|host.transfer(nocopy=x, alloc_if=True, free_if=False)»
        host.offload(bump, x, inout=x, alloc_if=False)  # here
    """,
    "not-on-card: freed, as free_if is true by default": """
        host.transfer(in_=x«|, free_if=False»)
        host.offload(bump, x, nocopy=x)  # here
        host.transfer(out=x, alloc_if=False)
    """,
    "not-on-card: on the other card": """
        host.transfer(in_=x, free_if=False, target=0)
        host.transfer(out=x, alloc_if=False, target=«1|2»)  # here
    """,
    "empty-allocation": """
        host.transfer(in_=x, free_if=False)
        host.offload(total, x, in_=x, length=0«|, **KEPT»)  # here
        host.transfer(nocopy=x, free_if=True)
    """,
    "negative-length": "host.transfer(in_=x, length=«-1|1»)  # here",
    "out-of-bounds: a length in bytes": "host.transfer(in_=x, length=«x.nbytes|x.size»)  # here",
    "overlapping-allocation": """
        host.transfer(in_=x[:«500|1000»], free_if=False)
        host.transfer(in_=x[400:600])  # here
        host.transfer(nocopy=x[:500], free_if=True)
    """,
    "exceeds-allocation": """
        host.transfer(in_=x, length=«500|1000», free_if=False)
        host.transfer(out=x, alloc_if=False)  # here
    """,
    "into-too-small": "host.transfer(in_=x, into=y[:«999|1000»])  # here",
    "card-out-of-memory": """
        import simphi
        for big in [simphi.array(2**30) for _ in range(3)]:
            host.transfer(nocopy=big, alloc_if=True, free_if=«False|True»)  # here
    """,
    "unknown-tag: misspelt": """
        host.offload(bump, x, signal="a")
        host.wait(«"b"|"a"»)  # here
    """,
    "unknown-tag: on the other card": """
        host.offload(bump, x, signal="a", target=1)
        host.wait("a"«|, target=1»)  # here
    """,
    "unknown-tag: the offload ran on the host": """
        host.offload(bump, x, signal="a", if_=False)
        host.wait("a"«|, if_=False»)  # here
    """,
    "unknown-tag: polled": """
        host.offload(bump, x, signal="a")
        while not host.signaled(«"b"|"a"»):  # here
            pass
    """,
    "read-before-wait: by Python": """
        host.offload(double, y, x, in_=x, out=y, signal=y)
        «pass|host.wait(y)»
        print(y[5])  # here
        «host.wait(y)|pass»
    """,
    "read-before-wait: by NumPy": """
        host.offload(double, y, x, in_=x, out=y, signal=y)
        np.sum(«y|x»)  # here
        host.wait(y)
    """,
    "read-before-wait: by a kernel on the host": """
        host.offload(bump, x[:500], signal="a")
        host.run(total, x[«499|500»:])  # here
        host.wait("a")
    """,
    "read-before-wait: by a kernel on the card": """
        host.transfer(nocopy=x, alloc_if=True)
        host.transfer(in_=x, signal="a", **KEPT)
        host.offload(total, x, nocopy=x«|, wait="a"»)  # here
        «host.wait("a")|pass»
        host.transfer(nocopy=x, free_if=True)
    """,
    "read-before-wait: a transfer does not wait for a kernel": """
        host.offload(bump, x, in_=x, free_if=False, signal="a")
        host.transfer(out=x, **KEPT«|, wait="a"»)  # here
        «host.wait("a")|pass»
        host.transfer(nocopy=x, free_if=True)
    """,
    "read-before-wait: though the host is slow enough to hide it": """
        host.offload(bump, x, signal="a")
        host.offload(bump, y, target=1)
        host.run(slow, np.ones(100), 10_000)
        «pass|host.wait("a")»
        assert x[0] == 1  # here
        «host.wait("a")|pass»
    """,
    "read-before-wait: the card's old values replace the host's new ones": """
        host.transfer(in_=x, free_if=False)
        «x[:] = 7|pass»
        host.transfer(out=x, signal="a", **KEPT)
        x.sum()  # here
        host.wait("a")
        host.transfer(nocopy=x, free_if=True)
    """,
    "read-before-wait: by another thread": """
        thread = host.spawn(lambda: host.offload(bump, x))
        «pass|host.join(thread)»
        host.offload(bump, y, target=1)
        host.run(slow, np.ones(100), 100_000)
        print(x[0])  # here
        host.join(thread)
    """,
    "read-before-wait: before taskwait": """
        host.target(bump, x, nowait=True)
        «pass|host.taskwait()»
        print(x.max())  # here
        host.taskwait()
    """,
    "overwritten-in-flight: the host's source": """
        host.transfer(in_=x, signal="a")
        «x|y»[:] = 7  # here
        host.wait("a")
    """,
    "overwritten-in-flight: one buffer where two are needed": """
        z = x.copy()
        host.transfer(in_=[x, z], free_if=False)
        host.offload(total, x, nocopy=x, signal="a")
        host.transfer(in_=y, into=«x|z», **KEPT)  # here
        host.wait("a")
        host.transfer(nocopy=[x, z], free_if=True)
    """,
    "freed-in-flight": """
        host.transfer(in_=x, free_if=False)
        host.transfer(out=x, signal="a", **KEPT)
        host.transfer(nocopy=x, free_if=True«|, wait="a"»)  # here
        «host.wait("a")|pass»
    """,
    "undefined-read: out": "host.offload(bump, x, «out|inout»=x)  # here",
    "undefined-read: only allocated": """
        host.transfer(«nocopy|in_»=x, alloc_if=True, free_if=False)
        host.offload(total, x, nocopy=x, free_if=True)  # here
    """,
    "undefined-read: map(from)": "host.target(bump, x, «from_|tofrom»=x)  # here",
    "stale-result": """
        host.offload(bump, x, «in_|inout»=x)
        print(x[3])  # here
    """,
    "tag-overwritten": """
        host.offload(bump, x, signal="a")
        host.offload(bump, y, signal=«"a"|"b"»)  # here
        host.wait("a"«|, "b"»)
    """,
    "not-shared": "host.offload_shared(bump, «x|host.shared(x)»)  # here",
    "read-only": """
        x.flags.writeable = «False|True»
        host.run(bump, x)  # here
    """,
    "deadlock": """
        thread = host.spawn(host.barrier, 2)
        host.barrier(«3|2»)  # here
        host.join(thread)
    """,
    "host-exception": "print(x[«1000|999»])  # here",
}
WARNINGS = {
    "stale-result: an inner map copies nothing": """
        with host.target_data(tofrom=x):
            host.target(bump, x, tofrom=x)
            «pass|host.update(from_=x)»
            print(x[3])  # here
    """,
    "leak": "host.transfer(in_=x, free_if=«False|True»)  # here",
    "leak: two allocations need two frees": """
        host.transfer(in_=x, free_if=False)  # here
        host.transfer(in_=x[:10], free_if=False)
        for _ in range(«1|2»):
            host.transfer(nocopy=x, free_if=True)
    """,
    "leak: enter data": """
        host.enter_data(to=x)  # here
        «pass|host.exit_data(release=x)»
    """,
    "result-not-returned": "host.offload(bump, x, «in_|inout»=x)  # here",
    "undefined-returned": "host.offload(double, y, x[:10], in_=x, «out|inout»=y)  # here",
    "never-waited": """
        host.offload(bump, x, signal="a")  # here
        «pass|host.wait("a")»
    """,
    "version-dependent": """
        host.offload(bump, x, signal="a")
        host.wait("a")
        «host.wait("a")|pass»  # here
    """,
    "unknown-values": """
        import simphi
        host.offload(total, simphi.array(«2**27|2**10», fill=1))  # here
    """,
}
NOTES = {
    "sent-again": """
        host.transfer(in_=x)
        «pass|x[0] = 5»
        host.transfer(in_=x)  # here
    """,
    "allocation-in-loop": """
        «pass|host.transfer(nocopy=x, alloc_if=True)»
        for _ in range(2):
            host.offload(bump, x, inout=x«|, **KEPT»)  # here
        «pass|host.transfer(nocopy=x, free_if=True)»
    """,
}
CASES = [
    pytest.param(name.partition(":")[0], severity, text, id=name)
    for severity, cases in (("error", ERRORS), ("warning", WARNINGS), ("note", NOTES))
    for name, text in cases.items()
]


@pytest.mark.parametrize(("id", "severity", "text"), CASES)
def test_the_mistake_is_reported_and_its_twin_is_clean(program, id, severity, text):
    wrong, right = (re.sub("«(.*?)\\|(.*?)»", side, text) for side in (r"\1", r"\2"))
    line = next(k for k, code in enumerate(source(wrong).splitlines(), 1) if "# here" in code)
    result = program(wrong, machine=TWO_CARDS)
    assert (id, severity, line) in [(d.id, d.severity, d.position.line) for d in result.diagnostics]
    assert result.ok == (severity != "error")
    twin = program(right, machine=TWO_CARDS)
    assert faults(twin) == []
    assert id not in [d.id for d in twin.diagnostics]


def test_a_mandatory_offload_needs_a_card(program):
    result = program("host.offload(bump, x)", env={"OFFLOAD_DEVICES": "none"})
    assert faults(result) == [("no-card", "error")]


def test_a_length_that_is_too_short_faults_in_the_kernel(program):
    result = program("host.offload(bump, x, inout=x, length=999)")
    assert faults(result) == [("out-of-bounds", "error")]


def test_a_fault_keeps_the_output_and_the_timeline_so_far(program):
    result = program('print("before")\nhost.offload(bump, x)\nhost.wait("a")\nprint("after")')
    assert result.stdout == "before\n"
    assert result.time_s is None
    assert {"transfer", "compute"} <= {span.kind for span in result.offload.timeline}


def test_a_deadlock_names_who_waits_for_what(program):
    result = program("host.join(host.spawn(host.barrier, 2))")
    (message,) = (d.message for d in result.diagnostics)
    assert re.search(r"host waits at line \d+ for host thread 1 to end", message)
    assert re.search(r"host thread 1 waits at line \d+ for a barrier of 2 threads", message)


def test_a_forgotten_wait_really_gives_the_old_values(program):
    body = 'host.offload(bump, x, signal="a")\nearly = x[0]\nhost.wait("a")\nreturn early, x[0]'
    assert program(body).value == (0, 1)


def test_an_offload_of_little_work_is_noted_as_not_paying(program):
    def noted(body):
        return "offload-does-not-pay" in [d.id for d in program(body, threads=240).diagnostics]

    assert noted("host.offload(bump, x)")
    assert not noted("from simphi.workloads.logistic import logistic\n"
                     "host.offload(logistic, np.zeros(30_720), np.ones(30_720), 3000)")  # fmt: skip
