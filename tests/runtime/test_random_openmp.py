"""Random OpenMP programs: whole, they print what gcc's do; without one guard, they race.

A program is a row of phases in one parallel region. Each phase works on what those before it left,
and marks as «guarded|unguarded» the text without which two threads or tasks would race.
"""

import random
import re

import pytest

from c_programs import faults_by_line, gcc_output, needs_gcc, source
from seeds import seeds

GUARD = re.compile(r"«(.*?)\|(.*?)»", re.DOTALL)
SCHEDULES = "static", "static, 3", "dynamic, 5", "guided"
PHASES = (
    # Two loops, of which the second reads its neighbours.
    """omp for schedule(static) «|nowait»
    for (int i = 0; i < N; i++) b[i] = a[i] * {k} + i;
    omp for schedule({schedule})
    for (int i = 0; i < N; i++) a[i] = b[(i + N / 2) % N] ^ {k};""",
    """omp for schedule({schedule}) «reduction(+: sum)|»
    for (int i = 0; i < N; i++) sum += a[i] % {k};""",
    """omp for schedule(static, 2)
    for (int i = 0; i < N; i++) {{
        «omp atomic|»
        bins[i / 8 % 4] += a[i];
    }}""",
    """omp critical(first)
    sum += {k};
    omp critical(«first|second»)
    sum += me;
    omp barrier""",
    """«omp_set_lock(&lock);
    bins[{k} % 4] += me + 1;
    omp_unset_lock(&lock);|bins[{k} % 4] += me + 1;»
    omp barrier""",
    """omp for ordered schedule({schedule})
    for (int i = 0; i < 40; i++) {{
        «omp ordered|»
        sum = sum * {k} + a[i];
    }}""",
    """omp master
    a[{k}] += sum;
    «omp barrier|»
    b[me] = a[{k}];
    omp barrier""",
    """omp single
    {{
        omp task «depend(out: sum)|»
        sum += a[{k}];
        omp task depend(in: sum)
        a[{k} + 1] = sum;
    }}""",
    """omp single
    {{
        omp taskloop num_tasks({k}) «|nogroup»
        for (int i = 0; i < N; i++) b[i] = a[i] + {k};
        sum += b[N - 1];
    }}""",
    """omp single
    {{
        omp task
        bins[1] += a[{k}];
        «omp taskwait|»
        sum += bins[1];
    }}""",
    # A flag hands a value over.
    """if (me == 3) {{
        a[{k}] += {k};
        omp flush
        omp atomic write
        flags[{phase}] = 1;
    }} else if (me == 1) {{
        «for (int seen = 0; !seen;) {{
            omp atomic read
            seen = flags[{phase}];
        }}|»
        omp flush
        sum += a[{k}];
    }}
    omp barrier""",
    """omp for schedule(static) «private(scratch)|»
    for (int i = 0; i < N; i++) {{
        scratch = a[i] + i;
        a[i] = scratch * scratch;
    }}""",
)
PROGRAM = """#define N {size}
unsigned a[N], b[N], bins[4], sum, scratch;
int flags[20];
omp_lock_t lock;
---
omp_init_lock(&lock);
for (int i = 0; i < N; i++) a[i] = 1u * i * i;
omp parallel
{{
int me = omp_get_thread_num();
{phases}
}}
for (int i = 0; i < N; i++) sum = 31 * sum + a[i] + b[i] + bins[i % 4];
printf("%u", sum);
"""


def programs(seed):
    """A sound program, and the same without one of its guards."""
    chance = random.Random(seed)
    phases = (
        text.format(k=chance.randint(2, 19), schedule=chance.choice(SCHEDULES), phase=phase)
        for phase, text in enumerate(chance.choices(PHASES, k=chance.randint(3, 10)))
    )
    text = PROGRAM.format(size=chance.choice((64, 1000, 200_000)), phases="\n".join(phases))
    guard = chance.choice(list(GUARD.finditer(text)))
    for version in (text, text[: guard.start()] + guard[2] + text[guard.end() :]):
        yield re.sub(r"\bomp ", "#pragma omp ", GUARD.sub(r"\1", version))


@needs_gcc
@pytest.mark.random
@pytest.mark.parametrize("seed", seeds(36))
def test_a_program_is_right_and_races_without_a_guard(c, tmp_path, seed):
    sound, racing = programs(seed)
    result = c(sound)
    assert {id for id, _ in faults_by_line(result)} <= {"false-sharing"}
    (tmp_path / "plain.c").write_text(source(sound).replace("#include <offload.h>", ""))
    assert result.stdout == gcc_output(tmp_path / "plain.c", tmp_path)
    found = {x.id for x in c(racing).diagnostics}
    is_past_the_log = "N 200000" in racing and "nogroup" in racing  # in a task's last iteration
    assert "data-race" in found or (is_past_the_log and "partly-searched" in found)
