from simphi.diagnostics import Position
from simphi.ir import nodes as n
from simphi.ir.printer import format_kernel
from simphi.ir.types import Type

HERE = Position("test.py", 1)


def test_every_kind_of_node():
    zero, one = n.Const(Type.I64, 0), n.Const(Type.I64, 1)
    i, size, x = n.Var(Type.I64, "i#1"), n.Var(Type.I64, "size"), n.Var(Type.F32, "x#f32")
    array = n.Array(Type.F32, n.Var(Type.POINTER, "a"), (size,), (one,), frozenset("a"))
    address = n.Address(array.data, (n.Subscript(i, one, size),), array.allocations, "a[i]")
    total = n.Op(Type.F32, "add", (n.Load(Type.F32, address, 1, HERE), x), HERE)
    product = n.Op(Type.F32, "mul", (total, n.Const(Type.F32, 0.5)), HERE)
    test = n.If(
        n.Op(Type.BOOL, "cast", (x,), HERE),
        (n.Exit(2, HERE),),
        (n.Assign(x, n.Op(Type.F32, "sqrt", (product,), HERE), HERE),),
        HERE,
    )
    body = (n.Scope(2, (n.While((test,), "f", HERE),), HERE), n.Store(address, x, 3, HERE))
    loop = n.Loop(i, zero, one, size, body, n.Directives(simd=False), "f", HERE)
    assert format_kernel(n.Kernel("f", {"a": array}, (loop,), (x, array), HERE)).splitlines() == [
        "kernel f(a: float32[:]):",
        "  for i#1 from 0 by 1, size times, simd=False:",
        "    scope 2:",
        "      repeat:",
        "        if bool(x#f32):",
        "          exit 2",
        "        else:",
        "          x#f32 = sqrt((a[i#1] + x#f32) * float32(0.5))",
        "    a[i#1] = x#f32",
        "  return (x#f32: float32, a: float32[:])",
    ]
