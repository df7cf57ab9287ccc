; One kernel that needs something by each kind of edge.

@exported = global i32 0
@table = internal constant [2 x ptr] [ptr @other_name, ptr blockaddress(@jumper, %there)]
@other_name = internal alias void (), ptr @target

define spir_kernel void @kernel(ptr %callee) personality ptr @unwinder !sycl_used_aspects !0 {
  store ptr @table, ptr %callee
  call void %callee(i32 1)
  call void @outer()
  ret void
}

define internal void @outer() !sycl_used_aspects !0 {
  call void @atomic()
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

declare !sycl_used_aspects !0 void @atomic()
declare i32 @unwinder(...)

!0 = !{i32 28}
