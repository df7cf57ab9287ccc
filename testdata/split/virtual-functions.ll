; Virtual functions have an image of their own. Others declare them, or copy them for an alias.
; RUN: post-link -split=auto -emit-only-kernels-as-entry-points -properties -symbols

target triple = "spirv64-unknown-unknown"

@vtable = linkonce_odr constant [2 x ptr] [ptr @area, ptr @girth]
@girth = internal alias void (), ptr @perimeter

define linkonce_odr spir_func void @area() "indirectly-callable"="shapes" {
  call spir_func void @helper()
  ret void
}

define linkonce_odr spir_func void @perimeter() "indirectly-callable"="shapes" {
  ret void
}

define linkonce_odr spir_func void @helper() {
  ret void
}

define spir_kernel void @construct(ptr %object) "calls-indirectly"="shapes" {
  store ptr @vtable, ptr %object
  ret void
}
