"""Tables of the pragmas that are known, and of the clauses that each takes."""

from simphi.diagnostics import suggest
from simphi.frontend.lowering.problems import Unsupported, bad_pragma

_CONTROL = "target if mandatory optional status wait"
_OFFLOAD = f"{_CONTROL} in out inout nocopy signal"
_SHARING = "private firstprivate"
_TARGET_DATA = "device if nowait depend"

HINTS = {
    "ivdep": "",
    "novector": "",
    "__tuned_product": "",  # for the library's own source
    "vector": "always assert aligned unaligned nontemporal temporal vecremainder novecremainder",
    "simd": f"vectorlength vectorlengthfor linear reduction {_SHARING} lastprivate assert noassert",
    **dict.fromkeys(["unroll", "nounroll", "prefetch", "noprefetch"], ""),
}
INTEL = {"offload": _OFFLOAD, "offload_transfer": _OFFLOAD, "offload_wait": _CONTROL, **HINTS}

# A combined construct has the clauses of all its words.
_OPENMP = {
    "parallel": f"if num_threads default shared reduction proc_bind {_SHARING}",
    "for": f"schedule collapse nowait ordered reduction lastprivate linear {_SHARING}",
    "simd": "safelen simdlen linear aligned private lastprivate reduction collapse",
    "sections": f"nowait reduction lastprivate {_SHARING}",
    "single": f"nowait {_SHARING}",
    "task": f"if final untied mergeable default shared depend priority {_SHARING}",
    "atomic": "read write update capture seq_cst",
    "target": f"map {_TARGET_DATA} {_SHARING} defaultmap",
    "teams": f"num_teams thread_limit default shared reduction {_SHARING}",
    "distribute": f"dist_schedule collapse lastprivate {_SHARING}",
    "update": "to from",
    **dict.fromkeys(["section", "master", "critical", "barrier", "taskwait", "taskgroup"], ""),
    **dict.fromkeys(
        ["flush", "ordered", "taskyield", "data", "enter", "exit", "declare", "end"], ""
    ),
}
_COMBINED = [
    *("parallel for", "parallel for simd", "parallel sections", "for simd"),
    *("target data", "target enter data", "target exit data", "target update"),
    *("target parallel", "target parallel for", "target parallel for simd", "target simd"),
    *("declare simd", "declare target", "end declare target"),
    *(
        f"{start}distribute{end}"
        for start in ("", "teams ", "target teams ")
        for end in ("", " simd", " parallel for", " parallel for simd")
    ),
    "target teams",
]
_PARTS = ("data", "enter", "exit", "declare", "end", "update")
_CONSTRUCTS = {tuple(name.split()) for name in (*_COMBINED, *_OPENMP) if name not in _PARTS}

_LACKING_CONSTRUCTS = {"threadprivate", "taskloop", "cancel", "cancellation", "declare", "loop"}
_LACKING_CONSTRUCTS |= {"masked", "scan", "scope", "requires", "metadirective", "tile", "begin"}
LACKING_CLAUSES = {
    "copyin",
    "copyprivate",
    "use_device_ptr",
    "is_device_ptr",
    "threads",
    "hint",
    "simd",
}
LACKING_CLAUSES |= {"acquire", "release", "acq_rel", "relaxed", "in_reduction", "task_reduction"}
LACKING_CLAUSES |= {
    "allocate",
    "order",
    "nontemporal",
    "compare",
    "detach",
    "affinity",
    "depend",
    "loop",
}

_STAND_ALONE = {"offload_transfer", "offload_wait", "offload_attribute", "barrier", "taskwait"}
_STAND_ALONE |= {
    "cancel",
    "cancellation",
    "flush",
    "taskyield",
    "enter",
    "exit",
    "update",
    "declare",
}

# These only tune a real compiler's messages or heuristics.
HARMLESS = {"GCC", "STDC", "clang", "warning", "message", "comment", "region", "endregion", "cilk"}
HARMLESS |= {"inline", "forceinline", "noinline", "loop_count", "loop", "noparallel"}

MODIFIERS = ("length", "alloc_if", "free_if", "align", "alloc", "into")
FLAGS = {"mandatory", "optional", "nowait", "untied", "mergeable", "ordered", "noassert"}
FLAGS |= {*HINTS["vector"].split(), *_OPENMP["atomic"].split()}


def openmp_construct(words: list[str]) -> tuple[str, ...]:
    """The longest one that the words begin with."""
    for length in range(len(words), 0, -1):
        if tuple(words[:length]) in _CONSTRUCTS:
            return tuple(words[:length])
    name = words[0] if words else ""
    if name in _LACKING_CONSTRUCTS:
        raise Unsupported(
            f"#pragma omp {' '.join(words[: 1 + (name == 'declare')])} is not supported."
        )
    raise bad_pragma(f"'{name}' is no OpenMP construct. {suggest(name, _OPENMP)}")


def clauses_of(words: tuple[str, ...]) -> set[str]:
    lists = [_OPENMP[word] for word in words[1:]] if words[0] == "omp" else [INTEL[words[0]]]
    return {name for names in lists for name in names.split()}


def stands_alone(words: tuple[str, ...]) -> bool:
    return bool(_STAND_ALONE.intersection(words))
