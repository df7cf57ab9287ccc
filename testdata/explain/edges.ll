; One kernel that needs something by each kind of edge.

@exported = global i32 0
@table = internal constant [3 x ptr] [ptr @other_name, ptr @method, ptr blockaddress(@jumper, %there)]
@other_name = internal alias void (), ptr @target
@other_atomic = internal alias void (), ptr @atomic

define spir_kernel void @kernel(ptr %callee) personality ptr @unwinder !sycl_used_aspects !0 {
  store ptr @table, ptr %callee
  call void %callee(i32 1)
  call void @outer()
  ret void
}

define internal void @outer() !sycl_used_aspects !0 {
  call void @other_atomic()
  ret void
}

define internal void @target() {
  ret void
}

define void @candidate(i32 %value) "referenced-indirectly" {
  ret void
}

define internal void @jumper() {
  br label %there
there:
  ret void
}

define internal void @atomic() !sycl_used_aspects !0 {
  ret void
}

define void @method() "indirectly-callable"="set" {
  ret void
}

declare i32 @unwinder(...)

!0 = !{i32 28}
