"""F32vec16 and its kin compute as scalar C++ does, and take the time of their intrinsics."""

import re

import pytest

from c_programs import faults_by_line, marked_line, run_c
from simphi.diagnostics import InputError

KNC, KNL, XEON = "knc-7120p", "knl-7250", "xeon-e5-2670"
RELATIONS = {"eq": "x == y", "neq": "x != y", "lt": "x < y", "le": "x <= y"}
RELATIONS |= {"gt": "x > y", "ge": "x >= y"}
NEGATIONS = {f"n{name}": f"!({RELATIONS[name]})" for name in ("lt", "le", "gt", "ge")}


def selects(relations):
    return {f"select_{name}(a, b, a + b, b)": f"{x} ? x + y : y" for name, x in relations.items()}


# For each expression of the vectors `a` and `b`, one of their lanes `x` and `y` at the place `k`.
# The arrays `p` and `q` have all their lanes.
ANY = {
    "a + b - 3": "x + y - 3",
    "(c = a, c += b, c -= 2)": "x + y - 2",
    "(a & b) | (a ^ b)": "bits(x) | bits(y)",
    "andnot(a, b)": "~bits(x) & bits(y)",
    "(c = a, c[1] = 9, c)": "k == 1 ? 9 : x",
}
MOVES = {
    "(loadu(c, p + 3), c)": "p[k + 3]",
    "(storeu(spare + 5, a), loadu(c, spare + 5), c)": "x",
    "(store_nta(spare, b), *(V *)spare)": "y",
}
PRODUCTS = {"2 * a * b": "2 * x * y"}
EXTREMES = {"simd_min(a, b)": "x < y ? x : y", "max(a, b)": "x > y ? x : y"}
SIGNED = {"-a": "-x", "abs(a)": "x < 0 ? -x : x"}
SUM = {"V(add_horizontal(a))": "sum"}
FLOATS = PRODUCTS | EXTREMES | SIGNED | SUM | {"a / b": "x / y"}
FLOATS |= {"sqrt(abs(a))": "sqrt(fabs(x))", "floor(a / 4)": "floor(x / 4)"}
ESTIMATES = {
    f"select_lt(abs({estimate} * b - 1), {error}, 1, 0)": "1"
    for estimate, error in (
        ("rcp(b)", 4e-4),
        ("rcp_nr(b)", 1e-6),
        ("rsqrt(b * b)", 4e-4),
        ("rsqrt_nr(b * b)", 1e-6),
    )
}
UNPACKS = {"unpack_low(a, b)": "(k % 2 ? q : p)[k / FOUR * FOUR + k % FOUR / 2]"}
SHIFTS = {"a << 3": "x * 8", "(c = a, c >>= 2)": "x >> 2"}
SATURATING = {"sat_add(a, a)": "limited(x + x)", "sat_sub(a, b)": "limited(x - y)"}
SWIZZLES = {
    f"a.{name}()": f"p[k / 4 * 4 + \"{name}\"[3 - k % 4] - 'a']"
    for name in ("dcba", "cdab", "badc", "dacb", "aaaa", "bbbb", "cccc", "dddd")
}
WIDE = {"a.dacb()": SWIZZLES["a.dacb()"], "V(a.reduce_add())": "sum"}
QUOTIENTS = {"a / b": "x / y", "a % b": "x % y", "a >> V(5)": "x >> 5"}
LESS = selects({"lt": "x < y"})
ORDERED = EXTREMES | SHIFTS | QUOTIENTS | LESS | {"V(reduce_max(a))": "highest"}

ON_KNC = {
    "F32vec16": ANY | MOVES | FLOATS | ESTIMATES | SWIZZLES | selects(RELATIONS | NEGATIONS),
    "F64vec8": MOVES | SIGNED | WIDE | LESS,
    "I32vec16": MOVES | PRODUCTS | WIDE,
    "Is32vec16": ORDERED | SIGNED,
    "Iu32vec16": ORDERED,
    "I64vec8": PRODUCTS | WIDE | {"a + b": "x + y"},
}
ON_KNL = {  # what uses other intrinsics there
    "F32vec16": MOVES | ESTIMATES | SWIZZLES,
    "F64vec8": WIDE,
    "Is32vec16": MOVES | WIDE,
    "I64vec8": WIDE | {"(a - b) << 33": "(x - y) * (1ll << 33)"},
}
ON_XEON = {
    "F32vec4": ANY | MOVES | FLOATS | ESTIMATES | UNPACKS | LESS,
    "F32vec8": SUM | UNPACKS | LESS,
    "F64vec2": SUM | SIGNED,
    "F64vec4": SUM | LESS,
    "I64vec2": {"(a + b) << 33": "(x + y) * (1ll << 33)"},
    "I32vec4": PRODUCTS,
    "Is32vec4": SIGNED | SHIFTS | selects(RELATIONS),
    "Iu32vec4": EXTREMES | SHIFTS,
    "Is16vec8": SATURATING | {"mul_high(a, a)": "x * x >> 16"},
    "Iu16vec8": SATURATING | {"mul_high(a, a)": "(long)x * x >> 16"},
    "Is8vec16": SATURATING,
    "Iu8vec16": SATURATING | {"simd_avg(a, b)": "(x + y + 1) / 2"},
}

CHECK = r"""
#undef LANES
#define LANES %(lanes)d
namespace of_%(name)s {
typedef %(name)s V;
typedef %(element)s T;
const int FOUR = 16 / sizeof(T);  // lanes in 128 bits
T p[32], q[32], spare[32] __attribute__((aligned(64)));
V found[%(count)d];
long bits(T x) { long word = 0; memcpy(&word, &x, sizeof x); return word; }
T limited(long x) { return x < %(least)d ? %(least)d : x > %(most)d ? %(most)d : x; }
void check() {
    for (int k = 0; k < 32; k++) p[k] = (k * 7 %% 11 - 5) * %(scale)d, q[k] = k %% 3 + 1;
    p[1] = q[1];
    V a(%(listed)s), b, c, *next = found;
    T sum = 0, highest = p[0];
    for (int k = 0; k < LANES; k++) b[k] = q[k], sum += p[k], highest = std::max(highest, p[k]);
    %(vectors)s
    for (int k = 0; k < LANES; k++) {
        T x = p[k], y = q[k], *lane = (T *)found + k;
        %(lanes_compared)s
    }
}
}
"""


def check_of(name, expressions):
    """C++ that counts the lanes that are right, and prints the others."""
    letter, sign, size, lanes = re.fullmatch(r"([FI])([su]?)(\d+)vec(\d+)", name).groups()
    size, lanes = int(size), int(lanes)
    least = 0 if sign == "u" else -(2 ** min(size - 1, 31))
    compared = (
        f"if ({'bits' * ('bits' in scalar)}(lane[{k * lanes}]) == {'(T)' * ('bits' not in scalar)}"
        f'({scalar})) right++; else printf("{name}: %s\\n", "{vector}");'
        for k, (vector, scalar) in enumerate(expressions.items())
    )
    return CHECK % {
        "name": name,
        "element": {"F32": "float", "F64": "double"}.get(f"{letter}{size}")
        or f"{'u' * (sign == 'u')}int{size}_t",
        "lanes": lanes,
        "count": len(expressions),
        "least": least,
        "most": least + 2 ** min(size, 32) - 1,
        "scale": 6000 if size == 16 else 25,
        "listed": ", ".join(f"p[{k}]" for k in reversed(range(lanes))),
        "vectors": "\n".join(f"*next++ = {vector};" for vector in expressions),
        "lanes_compared": "\n".join(compared),
    }


@pytest.mark.parametrize(
    ("machine", "header", "classes"),
    [(KNC, "micvec", ON_KNC), (KNL, "micvec", ON_KNL), (XEON, "dvec", ON_XEON)],
)
def test_each_lane_is_what_scalar_code_gives(tmp_path, machine, header, classes):
    text = f"#include <{header}.h>\n#include <algorithm>\n#include <stdint.h>\n"
    text += "using namespace std;\nint right;\n"
    text += "".join(check_of(*each) for each in classes.items())
    text += "---" + "".join(f"of_{name}::check();\n" for name in classes) + 'printf("%d", right);'
    result = run_c(tmp_path, text, "lab.cpp", machine=machine, check=False)
    lanes = sum(int(name.partition("vec")[2]) * len(own) for name, own in classes.items())
    assert (result.stdout, faults_by_line(result)) == (str(lanes), [])


def test_they_mix_with_intrinsics_streams_and_a_program_s_own_names(tmp_path):
    text = """
        #include <dvec.h>
        #include <iostream>
        float min = 2;
        inline F64vec8 sqrt(const F64vec8 &a) { return a + 1; }
        struct Point { F32vec16 x; };
        Point operator*(const F32vec16 &a, const Point &p) { return Point{a * p.x}; }
        ---
        F32vec4 a(4, 3, 2, 1), b = _mm_mul_ps(a, a) + a * _mm_set1_ps(min);
        std::cout << b << " " << move_mask(cmpgt(b, 8));
        std::cout << (b - b).is_zero() << b.is_zero() << "\\n";
        std::cout << sqrt(F64vec8(7, 6, 5, 4, 3, 2, 1, 0)) << "\\n";
        Iu32vec16 large = Is32vec16(-1);
        std::cout << (large >> 28)[0] << " " << cmplt(large.cdab(), 5) << " " << cmpgt(large, 5);
        std::cout << " " << reduce_mul((F32vec16(1) * Point{2}).x) << " " << exp2(F32vec8(3))[7];
    """
    result = run_c(tmp_path, text, "lab.cpp", machine=KNL)
    assert result.stdout.splitlines() == [
        "[3]:24 [2]:15 [1]:8 [0]:3 1210",
        "{8, 7, 6, 5, 4, 3, 2, 1}",
        "15 0 65535 65536 8",
    ]


TWINS = """
    #include <%(header)s.h>
    typedef %(name)s V;
    typedef %(register)s R;
    enum { N = 2048 };
    float a[N] __attribute__((aligned(64))), b[N] __attribute__((aligned(64)));
    __attribute__((noinline)) float with_classes(V *x, V *y, float s) {
        V total(0.0f);
        for (int r = 0; r < 200; r++)
            for (int i = 0; i < N / (sizeof(V) / 4); i++) {
                y[i] = x[i] * s + y[i];
                total += simd_max(sqrt(x[i]), s);
            }
        return total[1];
    }
    __attribute__((noinline)) float with_intrinsics(R *x, R *y, float s) {
        R total = MM(set1_ps)(0);
        for (int r = 0; r < 200; r++)
            for (int i = 0; i < N / (sizeof(V) / 4); i++) {
                y[i] = MM(add_ps)(MM(mul_ps)(x[i], MM(set1_ps)(s)), y[i]);
                total = MM(add_ps)(total, MM(max_ps)(MM(sqrt_ps)(x[i]), MM(set1_ps)(s)));
            }
        return total[1];
    }
    __attribute__((noinline)) void fill(void) { for (int i = 0; i < N; i++) a[i] = i, b[i] = 0; }
    ---
    fill(), printf("%%g ", with_classes((V *)a, (V *)b, 2));
    fill(), printf("%%g", with_intrinsics((R *)a, (R *)b, 2));
"""


@pytest.mark.parametrize(
    ("machine", "header", "bits"), [(KNC, "micvec", 512), (KNL, "micvec", 512), (XEON, "fvec", 256)]
)
def test_a_loop_takes_the_time_of_its_intrinsics(tmp_path, machine, header, bits):
    text = TWINS % {"header": header, "name": f"F32vec{bits // 32}", "register": f"__m{bits}"}
    text = re.sub(r"MM\((\w+)\)", rf"_mm{bits}_\1", text)
    result = run_c(tmp_path, text, "lab.cpp", machine=machine, check=False)
    inner = {loop.function: loop for loop in result.loops if loop.depth == 1}
    ours, theirs = inner["with_classes"], inner["with_intrinsics"]
    assert len(set(result.stdout.split())) == 1
    assert (ours.vectorized, ours.vector_length) == (True, bits // 32)
    assert ours.flops == theirs.flops > 0
    assert ours.time_s == pytest.approx(theirs.time_s, rel=0.01)


@pytest.mark.parametrize(
    ("machine", "header", "statement", "name", "nearest"),
    [
        (KNC, "fvec", "F32vec4 a(1, 2, 3, 4);", "F32vec4", "F32vec16"),
        (
            KNC,
            "ivec",
            "for (int i = 0; i < 9; i++) ((Is32vec4 *)p)[i] += 1;",
            "Is32vec4",
            "Is32vec16",
        ),
        (XEON, "micvec", "*(F64vec8 *)p = sqrt(*(F64vec8 *)p);", "F64vec8", "F64vec4"),
        (KNC, "micvec", "*(I64vec8 *)p = *(I64vec8 *)p << 1;", "I64vec8", "_mm512_slli_epi32"),
    ],
)
def test_what_the_processor_lacks_is_refused_at_the_program_s_line(
    tmp_path, machine, header, statement, name, nearest
):
    text = f"#include <{header}.h>\n---\nvoid *p = _mm_malloc(256, 64); memset(p, 0, 256);\n"
    text += f"{statement} // here"
    with pytest.raises(InputError) as caught:
        run_c(tmp_path, text, "lab.cpp", machine=machine)
    (found,) = caught.value.diagnostics
    assert (found.id, found.position.line) == ("intrinsic-unavailable", marked_line(text))
    assert found.message.startswith(name) and found.message.endswith(f" {nearest}.")


def test_a_misaligned_vector_faults_at_the_program_s_line(tmp_path):
    text = """
        #include <micvec.h>
        float a[64] __attribute__((aligned(64)));
        ---
        F32vec16 x = *(F32vec16 *)(a + 1) * 2; // here
        printf("%g", x[0]);
    """
    assert faults_by_line(run_c(tmp_path, text, "lab.cpp")) == [("misaligned", marked_line(text))]


@pytest.mark.parametrize(
    ("name", "statement", "words"),
    [
        ("lab.cpp", "I32vec2 a;", "not among simphi's SIMD classes"),
        ("lab.cpp", "I32vec4 a(1); a = a >> 1;", "in 'I32vec4'"),  # it has no sign
        ("lab.c", "", "need C++"),
    ],
)
def test_what_is_missing_is_named(tmp_path, name, statement, words):
    with pytest.raises(InputError, match=re.escape(words)):
        run_c(tmp_path, f"#include <ivec.h>\n---\n{statement}", name, machine=KNL)
