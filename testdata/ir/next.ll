; What only LLVM 23 reads, as it prints it.

module asm(target_features: "+sse", target_cpu: "x86-64")
    "nop"
    "ret"
module asm "plain"

@tenth = global float 1.000000e-01
@bits = global float f0x40C66666
@one = global half 1.000000e+00
@special = global [5 x double] [double +inf, double -inf, double -qnan, double +nan(0x5), double -snan(0x1)]
@long = global { x86_fp80, fp128, fp128 } { x86_fp80 2.500000e+00, fp128 +inf, fp128 f0x3FFF6A09E667F3BCC908B2FB1366EA95 }
@raw = global [2 x b8] c"a\00"

; Function Attrs: nooutline denormal_fpenv(ieee|preservesign, float: dynamic)
define b32 @next(ptr dead_on_return(4) %p, i32 %i) #0 prefalign(16) !callgraph !0 {
  %f = uitofp nnan nneg i32 %i to float
  %v = atomicrmw elementwise add ptr %p, <2 x i32> splat (i32 1) monotonic, align 8
  %m = atomicrmw fmaximumnum ptr %p, float %f monotonic, align 4
  store b32 7, ptr %p, align 4
  %b = bitcast i32 %i to b32
  ret b32 %b
}

attributes #0 = { nooutline denormal_fpenv(ieee|preservesign, float: dynamic) }

!0 = !{!"_ZTSFvvE"}
