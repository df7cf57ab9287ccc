"""Modules of the shapes on which a splitter tends to take quadratic time. Each yields lines of IR.

They are for NVPTX, and their innermost functions read the global offset, so that the offset pass has
to clone all of them.
"""

PRELUDE = """target triple = "nvptx64-nvidia-cuda"
declare ptr @llvm.nvvm.implicit.offset()
"""


def function(name, callees=(), head="internal", tail="", code="", place=""):
    calls = "".join(f"  call void {callee}(ptr %out){place}\n" for callee in callees)
    return f"define {head} void @{name}(ptr %out) {tail} {{\n{code}{calls}  ret void\n}}"


def leaf(name, **details):
    code = """  %offsets = call ptr @llvm.nvvm.implicit.offset()
  %offset = load i32, ptr %offsets
  store i32 %offset, ptr %out
"""
    return function(name, code=code, **details)


def kernel(number, callees, head="ptx_kernel", tail="", **details):
    return function(f"kernel{number}", callees, head, f'"sycl-module-id"="library.cpp" {tail}', **details)


def kernels(size):
    yield leaf("common")
    for number in range(size):
        yield function(f"helper{number}", ["@common"])
        yield kernel(number, [f"@helper{number}"])


def chain(size):
    yield kernel(0, ["@link0"])
    yield from (function(f"link{number}", [f"@link{number + 1}"]) for number in range(size))
    yield leaf(f"link{size}")


def shared_graph(size):
    """As many functions as kernels, in a tree that every kernel calls."""
    for number in range(size):
        children = [f"@node{child}" for child in (2 * number + 1, 2 * number + 2) if child < size]
        yield function(f"node{number}", children) if children else leaf(f"node{number}")
        yield kernel(number, ["@node0"])


def indirect_calls(size):
    """Every kernel may call each of as many functions."""
    for number in range(size):
        yield leaf(f"candidate{number}", head="", tail='"referenced-indirectly"')
        yield kernel(number, ["%callee"], code="  %callee = load ptr, ptr %out\n")


def shared_helpers(size):
    """Every kernel calls the start of one chain of as many helpers."""
    for number in range(size):
        yield kernel(number, ["@helper0"])
        yield function(f"helper{number}", [f"@helper{number + 1}"])
    yield leaf(f"helper{size}")


def call_table(size):
    """Every kernel calls an entry of one constant table of as many functions."""
    entries = ", ".join(f"ptr @helper{number + 1}" for number in range(size))
    yield f"@table = internal constant [{size} x ptr] [{entries}]"
    for number in range(size):
        yield leaf(f"helper{number + 1}")
        yield kernel(number, ["%callee"], code="""  %index = load i64, ptr %out
  %entry = getelementptr ptr, ptr @table, i64 %index
  %callee = load ptr, ptr %entry
""")


def annotations(size):
    yield leaf("common")
    for number in range(size):
        yield kernel(number, ["@common"], head="")
        yield f'!{number} = !{{ptr @kernel{number}, !"kernel", i32 1, !"maxntidx", i32 64}}'
    yield "!nvvm.annotations = !{" + ", ".join(f"!{number}" for number in range(size)) + "}"


def device_globals(size):
    yield leaf("common")
    for number in range(size):
        yield (f'@global{number} = addrspace(1) global i32 0 "sycl-device-global-size"="4" '
               f'"sycl-device-image-scope" "sycl-unique-id"="id{number}"')
        yield kernel(number, ["@common"], code=f"  store i32 1, ptr addrspace(1) @global{number}\n")
    listed = ", ".join(f"ptr addrspace(1) @global{number}" for number in range(size))
    yield f'@llvm.compiler.used = appending global [{size} x ptr addrspace(1)] [{listed}], section "llvm.metadata"'


def debug_info(size):
    """One compile unit, with a variable and a retained type for every kernel."""
    yield leaf("common")
    firsts = range(10, 10 + 4 * size, 4)
    for number, node in enumerate(firsts):
        yield f"@global{number} = internal global i32 0, !dbg !{node + 1}"
        yield kernel(number, ["@common"], tail=f"!dbg !{node}", code=f"  store i32 1, ptr @global{number}\n",
                     place=f", !dbg !DILocation(line: {number + 1}, scope: !{node})")
        yield f'!{node} = distinct !DISubprogram(name: "kernel{number}", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)'
        yield f"!{node + 1} = !DIGlobalVariableExpression(var: !{node + 2}, expr: !DIExpression())"
        yield f'!{node + 2} = distinct !DIGlobalVariable(name: "global{number}", scope: !0, type: !{node + 3}, isLocal: true, isDefinition: true)'
        yield f'!{node + 3} = !DIBasicType(name: "type{number}", size: 32, encoding: DW_ATE_signed)'
    variables, types = (", ".join(f"!{node + step}" for node in firsts) for step in (1, 3))
    yield f"""!llvm.dbg.cu = !{{!0}}
!llvm.module.flags = !{{!2}}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, emissionKind: FullDebug, retainedTypes: !5, globals: !4)
!1 = !DIFile(filename: "library.cpp", directory: ".")
!2 = !{{i32 2, !"Debug Info Version", i32 3}}
!3 = !DISubroutineType(types: !{{null}})
!4 = !{{{variables}}}
!5 = !{{{types}}}"""
