"""What a machine is. Numbers are in Hz, bytes, bytes a second, seconds or cycles.

docs/machines.md gives the meaning of each field. No figure has its default here: those are in
machine_models/families/defaults.yaml, each with its provenance.
"""

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from simphi.machine import fields

OPERATION_KINDS = (
    "arithmetic",
    "simple",
    "multiply",
    "convert",
    "divide",
    "sqrt",
    "reciprocal_root",
    "integer_divide",
    "exp",
    "log",
    "trig",
    "pow",
    "special",
    "gather",
    "scatter",
    "locked",
)
# A machine may price these apart. If it does not, each costs what the kind beside it does.
FINER_KINDS = {
    "shift": "simple",
    "select": "simple",
    "compare": "simple",
    "shuffle": "simple",
    "permute": "shuffle",
    "estimate": "convert",
    "power_estimate": "estimate",
    "copy": "simple",
    "high_multiply": "multiply",
    "to_integer": "convert",
    "unsigned_divide": "integer_divide",
    "exact_divide": "divide",
    "exact_sqrt": "sqrt",
    "quick_divide": "divide",
    "quick_sqrt": "sqrt",
    "narrow_divide": "exact_divide",
    "exp2": "exp",
}
PROVENANCE_KINDS = ("documented", "measured", "fitted", "assumed")
CACHE_NAMES = ("L1", "L2", "L3")
MEMORY_NAMES = ("MCDRAM", "GDDR", "DDR")


class Provenance(NamedTuple):
    """How a number is known, and its public source or, if it is assumed, the reason."""

    kind: str
    source: str


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Cost(_Part):
    """Cycles that an operation holds the core, and cycles until its result can be used."""

    cost: fields.Cycles
    latency: fields.Cycles


class OperationCosts(_Part):
    """An operation on one element, or on one full-width vector, of 32 or 64 bits an element."""

    scalar32: Cost
    scalar64: Cost
    vector32: Cost
    vector64: Cost


class Core(_Part):
    """What instructions cost, in cycles, and how many cache lines a core can wait for."""

    issue_cost: fields.PositiveCycles
    vector_cost: fields.PositiveCycles
    moves_use_vector_unit: fields.Flag
    issue_gap: fields.PositiveCycles
    load_cost: fields.PositiveCycles
    store_cost: fields.PositiveCycles
    scalar_cost: fields.PositiveCycles
    lines_in_flight: fields.Lines
    writeback_weight: fields.Factor
    streaming_weight: fields.Factor
    prefetch_depth: fields.Lines
    prefetch_streams: fields.Lines
    hardware_prefetch_depth: fields.Lines | None = None
    narrow_depth: fields.Share
    prefetch_start: fields.Lines
    prefetch_skip: fields.Lines
    prefetch_history: fields.Count
    recent_accesses: fields.Count
    compiler_prefetches: fields.Flag
    wrap_instructions: fields.Factor
    l1_prefetches: Annotated[Literal["nothing", "vectors", "all"], fields.ANY_CASE]
    scalar_float_cost: fields.PositiveCycles | None = None
    add_latency: fields.Cycles | None = None
    product_latency: fields.Cycles | None = None
    window: fields.Count
    window_halves: fields.Flag
    out_of_step: fields.Share
    vector_registers: fields.Count
    branch_miss: fields.Cycles
    divider_overlap: fields.Part
    cache_overlap: fields.Part
    memory_overlap: fields.Part
    demand_misses: fields.Lines
    demand_misses_per_core: fields.Lines
    gather_line_cost: fields.Cycles
    scatter_line_cost: fields.Cycles
    integer_load_cost: fields.Cycles
    crossing_load_cost: fields.Cycles | None = None
    crossing_store_cost: fields.Cycles | None = None
    splits_unaligned: fields.Flag
    forwarding: fields.Cycles
    fuses_branches: fields.Flag
    versioning_cost: fields.Cycles
    no_read_weight: fields.Share
    calls_drain: fields.Flag
    operations: dict[
        Annotated[str, fields.one_of((*OPERATION_KINDS, *FINER_KINDS))], OperationCosts
    ]

    def priced_kind(self, kind: str) -> str:
        """The entry of `operations` that gives the cost of a kind."""
        return kind if kind in self.operations else self.priced_kind(FINER_KINDS[kind])

    def __hash__(self) -> int:
        return hash((self.issue_cost, self.vector_cost, self.lines_in_flight))


class Cache(_Part):
    """One cache of a level. Its costs are cycles for each line."""

    size: fields.CacheSize
    ways: fields.Count
    shared_by: fields.Count
    latency: fields.CacheLatency
    read_cost: fields.Cycles
    write_cost: fields.Cycles
    fill_cost: fields.Cycles
    ports: fields.Lines | None = None


class MissRamp(_Part):
    """The footprints, as multiples of a cache's size, at which no access and every one misses."""

    start: fields.Factor
    end: fields.Factor
    uneven_sets: fields.Factor


class Memory(_Part):
    """All of one kind of memory. Its bandwidths are asymptotes that no loop quite reaches."""

    size: fields.MemorySize
    latency: fields.MemoryLatency
    read_bandwidth: fields.Bandwidth
    write_bandwidth: fields.Bandwidth
    duplex: fields.Flag
    queueing: fields.Factor
    sharing_loss: fields.Factor
    most_dma: fields.ProperShare


class MemoryCache(_Part):
    """How MCDRAM behaves as a cache of DDR, in the modes `cache` and `hybrid`."""

    miss_onset: fields.Part
    hybrid_share: fields.ProperShare


class Tlb(_Part):
    """The pages of 4 KiB and of 2 MiB whose addresses a core keeps, and the cycles of a miss."""

    small_pages: fields.Lines
    large_pages: fields.Lines
    miss: fields.Cycles
    entry_bytes: fields.Count


class ClusterMode(_Part):
    """Into how many NUMA nodes cores and memory are split. The others are factors.

    With no field given it stands for a machine without such modes: one node, and no factor.
    """

    nodes: fields.SmallCount = 1
    local_latency: fields.Ratio = 1
    remote_latency: fields.Ratio = 1
    mcdram_bandwidth: fields.Ratio = 1


class OpenMPCosts(_Part):
    """The OpenMP runtime's costs and defaults."""

    barrier_base: fields.Delay
    barrier_per_doubling: fields.Delay
    barrier_smt: fields.Factor
    barrier_alone: fields.Delay
    core_to_core: fields.Delay
    handovers: fields.Factor
    malloc_arenas: fields.Factor
    runtime_start: fields.Delay
    thread_start: fields.Delay
    default_affinity: Annotated[Literal["compact", "scatter", "balanced", "none"], fields.ANY_CASE]
    numbering: Annotated[Literal["round_robin", "consecutive_from_1"], fields.ANY_CASE]


class Library(_Part):
    """A tuned matrix product of size N reaches `efficiency` x N / (N + `half_size`) of the peak."""

    efficiency: fields.Share
    half_size: fields.Lines


class LibraryCalls(_Part):
    """The instructions of the C library's routines that simphi serves itself, such as `printf`."""

    instructions: fields.Instructions
    instructions_per_character: fields.Instructions
    copied_bytes_per_instruction: fields.Lines
    maps_pages_from: fields.CacheSize
    keeps_blocks_to: fields.CacheSize
    array_instructions: fields.Instructions
    draw_instructions: fields.Instructions
    threads_from: fields.Instructions


class ModelledCompiler(_Part):
    """The habits of the modelled compiler, and the instructions that it adds to the source's."""

    peel_from: fields.Count
    loop_control: fields.Instructions
    loop_entry: fields.Instructions
    vector_entry: fields.Instructions
    overlap_test: fields.Instructions
    exit_test: fields.Instructions
    conflict_test: fields.Instructions
    call: fields.Instructions
    division_by_constant: fields.Instructions
    integer_power: fields.Instructions
    largest_expanded_power: fields.CountOrZero
    unroll_copies: fields.Count
    unroll_instructions: fields.Instructions
    whole_unroll_passes: fields.CountOrZero
    whole_unroll_operations: fields.Instructions
    interleaved_copies: fields.Count
    spare_registers: fields.CountOrZero
    largest_selected_branch: fields.CountOrZero
    tested_pointer_pairs: fields.CountOrZero
    overlap_tests: fields.Count
    estimated_passes: fields.Count
    estimated_branch_share: fields.Part
    peel_test: fields.Instructions
    critical_section: fields.Instructions
    prefetch_instructions: fields.Instructions
    prefetched_streams: fields.Count
    strided_prefetch_distance: fields.Count
    largest_permuted_stride: fields.CountOrZero
    tile: fields.Extent
    # The instruction set that it builds for, as far as the machine has it
    vector_bits: Annotated[int, fields.one_of((128, 256, 512))]
    fma: fields.Flag
    masks: fields.Flag
    gathers: fields.Flag
    # What it does
    optimizes: fields.Flag
    inlines: Literal["nothing", "file", "program"]
    aliasing: Literal["any", "types", "arguments", "nothing"]
    vectorizes: Literal["nothing", "directed", "all"]
    heeds_simd: fields.Flag
    never_loses: fields.Flag
    searches: fields.Flag
    masked_conflicts: fields.Flag
    tests_indexed: fields.Flag
    scalar_ends: fields.Flag
    gathered_ends: fields.Flag
    permutes_any_stride: fields.Flag
    packs_statements: fields.Flag
    mixes_widths: fields.Flag
    sees_all_globals: fields.Flag
    versions_loops: fields.Flag
    carries_loads: fields.Flag
    partial_sums: fields.Flag
    vectorizes_outer: fields.Flag
    interchanges: fields.Flag
    prefetches: Literal["never", "usual", "always"]
    streaming_stores: Literal["never", "known", "auto", "always"]
    # What it may do to floating-point arithmetic
    reorders_sums: fields.Flag
    estimates: Literal["nothing", "floats", "vectors", "all"]
    reciprocals: Literal["never", "invariant", "shared"]
    vector_math: fields.Flag
    vector_division: fields.Flag
    math_errno: fields.Flag


class PageFaults(_Part):
    """What the system takes to supply the pages that a program touches for the first time."""

    small_pages: fields.TimePerByte
    large_pages: fields.TimePerByte


class LinkCosts(_Part):
    """The link between the host and one card."""

    name: str
    bandwidth_to_card: fields.Bandwidth
    bandwidth_to_host: fields.Bandwidth
    latency_to_card: fields.Delay
    latency_to_host: fields.Delay
    async_latency: fields.Delay
    minimum_hold: fields.Delay
    duplex: fields.Flag


class OffloadCosts(_Part):
    """What the offload runtime adds to transfers and kernels."""

    card_start: fields.Delay
    thread_start: fields.Delay
    launch: fields.Delay
    allocation_small_pages: fields.TimePerByte
    allocation_large_pages: fields.TimePerByte
    first_allocation_factor: fields.Factor
    release: fields.TimePerByte
    page_fault: fields.Delay
    library_load: fields.Delay
    automatic_side: fields.MatrixSide
    automatic_depth: fields.MatrixSide
    reserved_cores: fields.CountOrZero


class Machine(_Part):
    """A processor with its memory and, if it is a card, its link and host."""

    name: str
    description: str = ""
    cores: fields.Count
    cores_per_tile: fields.Count
    threads_per_core: fields.SmallCount
    sockets: fields.Count
    clock: fields.Frequency
    vector_bits: Annotated[int, fields.one_of((128, 256, 512))]
    vector_units: fields.SmallCount
    narrowest_lane_bits: Annotated[int, fields.one_of((8, 16, 32))]
    fma: fields.Flag
    conflict_detection: fields.Flag
    instruction_set: Literal["xeon", "knc", "knl"] = "xeon"
    core: Core
    line_size: fields.LineSize
    caches: dict[Annotated[str, fields.one_of(CACHE_NAMES)], Cache]
    miss_ramp: MissRamp
    memories: dict[Annotated[str, fields.one_of(MEMORY_NAMES)], Memory]
    memory_cache: MemoryCache
    tlb: Tlb | None = None
    cluster_modes: dict[str, ClusterMode] = Field(default_factory=dict)  # the first is the default
    openmp: OpenMPCosts
    page_faults: PageFaults
    library: Library | None = None
    library_calls: LibraryCalls
    malloc_offset: Annotated[int, fields.one_of((0, 16, 32, 48))]
    compiler: ModelledCompiler
    link: LinkCosts | None = None
    offload: OffloadCosts | None = None
    host: "Machine | None" = None
    cards: fields.CountOrZero = 0
    provenance: dict[str, Provenance] = Field(default_factory=dict, repr=False)

    def peak(self, element_size: int) -> float:
        """The flops of one core in a cycle, as a data sheet gives them."""
        return self.vector_units * self.vector_bits / (8 * element_size) * (1 + self.fma)

    @property
    def built_bits(self) -> int:
        """The width of the vectors that the compiler uses."""
        return min(self.vector_bits, self.compiler.vector_bits)

    @property
    def compiler_prefetches(self) -> bool:
        """Whether the compiler prefetches a loop's streams unasked."""
        asked = self.compiler.prefetches
        return self.core.compiler_prefetches if asked == "usual" else asked == "always"

    def __hash__(self) -> int:
        return hash((self.name, self.cores, self.clock))

    @model_validator(mode="before")
    @classmethod
    def _one_card_with_a_link(cls, data: Any) -> Any:
        return {"cards": 1} | data if isinstance(data, dict) and data.get("link") else data

    @field_validator("caches", "memories")
    @classmethod
    def _nearest_first(cls, levels: dict[str, Any]) -> dict[str, Any]:
        return {name: levels[name] for name in CACHE_NAMES + MEMORY_NAMES if name in levels}
