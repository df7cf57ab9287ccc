; What is kept, imported and exported, a table of functions, and an indirect call.
target triple = "spir64"

@total = addrspace(1) global i32 0, align 4, !spirv.Decorations !{!{i32 6147, i32 2, !"total"}}
@steps = linkonce_odr addrspace(1) constant [1 x ptr addrspace(4)] [ptr addrspace(4) addrspacecast (ptr @halve to ptr addrspace(4))]

declare spir_func void @unused()
declare spir_func void @_Z6reportPU3AS1i(ptr addrspace(1))

define internal spir_func void @dead() {
  ret void
}

define linkonce_odr spir_func float @halve(float %x) "referenced-indirectly" {
  %half = fmul nnan contract float %x, 0.5
  ret float %half
}

define spir_kernel void @step(float %x) {
  %function = load ptr addrspace(4), ptr addrspace(1) @steps, align 8
  %y = call spir_func addrspace(4) float %function(float %x)
  call spir_func void @_Z6reportPU3AS1i(ptr addrspace(1) @total)
  ret void
}
