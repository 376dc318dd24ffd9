"""Tables of the pragmas that are known, and of the clauses that each takes."""

from simphi.diagnostics import suggest
from simphi.frontend.directives.directive import Directive
from simphi.frontend.lowering.problems import Unsupported, bad_pragma
from simphi.languages import spelt_directive, worded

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
_TASK = f"if final untied mergeable default shared priority {_SHARING}"
_ORDERS = "seq_cst acquire release acq_rel relaxed"  # every atomic is sequentially consistent
_OPENMP = {
    "parallel": f"if num_threads default shared reduction proc_bind copyin {_SHARING}",
    "for": f"schedule collapse nowait ordered reduction lastprivate linear {_SHARING}",
    "simd": "safelen simdlen linear aligned private lastprivate reduction collapse",
    "sections": f"nowait reduction lastprivate {_SHARING}",
    "single": f"nowait copyprivate {_SHARING}",
    "task": f"{_TASK} depend",
    "taskloop": f"{_TASK} lastprivate reduction grainsize num_tasks nogroup collapse",
    "atomic": f"read write update capture {_ORDERS}",
    "ordered": "threads simd depend",
    "target": f"map {_TARGET_DATA} {_SHARING} defaultmap is_device_ptr",
    "teams": f"num_teams thread_limit default shared reduction {_SHARING}",
    "distribute": f"dist_schedule collapse lastprivate {_SHARING}",
    "update": "to from",
    "data": "use_device_ptr",
    **dict.fromkeys(["section", "master", "critical", "barrier", "taskgroup"], ""),
    "taskwait": "depend",
    **dict.fromkeys(["flush", "taskyield", "cancel", "cancellation", "threadprivate"], ""),
    **dict.fromkeys(["enter", "exit", "declare", "end"], ""),
}
_COMBINED = [
    *("parallel for", "parallel for simd", "parallel sections", "for simd", "taskloop simd"),
    *("target data", "target enter data", "target exit data", "target update"),
    *("target parallel", "target parallel for", "target parallel for simd", "target simd"),
    *("declare simd", "declare reduction", "declare target", "end declare target"),
    *(
        f"{start}distribute{end}"
        for start in ("", "teams ", "target teams ")
        for end in ("", " simd", " parallel for", " parallel for simd")
    ),
    "target teams",
]
_PARTS = ("data", "enter", "exit", "declare", "end", "update")
_CONSTRUCTS = {tuple(name.split()) for name in (*_COMBINED, *_OPENMP) if name not in _PARTS}

# Of OpenMP 5
_LACKING_CONSTRUCTS = {"declare", "loop", "masked", "scan", "scope", "requires", "metadirective"}
_LACKING_CONSTRUCTS |= {"tile", "begin"}
LACKING_CLAUSES = {"in_reduction", "task_reduction", "allocate", "order", "nontemporal", "compare"}
LACKING_CLAUSES |= {"detach", "affinity", "depend", "loop", "hint", "master", "use_device_addr"}

_STAND_ALONE = {"offload_transfer", "offload_wait", "offload_attribute", "barrier", "taskwait"}
_STAND_ALONE |= {"cancel", "cancellation", "flush", "taskyield", "enter", "exit", "update"}

# These only tune a real compiler's messages or heuristics.
HARMLESS = {"GCC", "STDC", "clang", "warning", "message", "comment", "region", "endregion", "cilk"}
HARMLESS |= {"inline", "forceinline", "noinline", "loop_count", "loop", "noparallel"}

MODIFIERS: tuple[str, ...] = (
    "length",
    "alloc_if",
    "free_if",
    "align",
    "alloc",
    "into",
    "extent",
    "targetptr",
)
MODIFIERS += ("preallocated",)
FLAGS = {"mandatory", "optional", "nowait", "untied", "mergeable", "ordered", "noassert"}
FLAGS |= {"nogroup", "threads", "simd", "targetptr", "preallocated"}
FLAGS |= {*HINTS["vector"].split(), *_OPENMP["atomic"].split()}


def openmp_construct(words: list[str], file: str) -> tuple[str, ...]:
    """The longest construct that the words begin with. An error is worded for `file`."""
    for length in range(len(words), 0, -1):
        if tuple(words[:length]) in _CONSTRUCTS:
            return tuple(words[:length])
    name = words[0] if words else ""
    if name in _LACKING_CONSTRUCTS:
        construct = " ".join(["omp", *words[: 1 + (name == "declare")]])
        raise Unsupported(f"{spelt_directive(file, construct)} is not supported.")
    known = (worded(file, "for", "do") if x == "for" else x for x in _OPENMP)
    raise bad_pragma(f"'{name}' is no OpenMP construct. {suggest(name, known)}")


def clauses_of(words: tuple[str, ...]) -> set[str]:
    lists = [_OPENMP[word] for word in words[1:]] if words[0] == "omp" else [INTEL[words[0]]]
    return {name for names in lists for name in names.split()}


def stands_alone(node: Directive) -> bool:
    is_dependence = "ordered" in node.words and bool(node.get("depend"))
    return is_dependence or bool(_STAND_ALONE.intersection(node.words))
