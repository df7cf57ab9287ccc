; Recursion, an index that is not constant, annotations, and a kernel that reads no offset.
; RUN: -passes=globaloffset
; RUN: -passes=globaloffset -enable-global-offset=false
target triple = "nvptx64-nvidia-cuda"

declare ptr @llvm.nvvm.implicit.offset()

define i32 @offset(i32 %dimension) speculatable memory(none) {
  %all = call ptr @llvm.nvvm.implicit.offset()
  %one = getelementptr inbounds i32, ptr %all, i32 %dimension
  %value = load i32, ptr %one
  ret i32 %value
}

define fastcc i32 @sum(i32 %count) {
  %done = icmp eq i32 %count, 0
  br i1 %done, label %none, label %more
none:
  ret i32 0
more:
  %last = sub i32 %count, 1
  %value = tail call i32 @offset(i32 %last) memory(none)
  %rest = tail call fastcc i32 @sum(i32 %last)
  %sum = add i32 %value, %rest
  ret i32 %sum
}

define void @total(ptr %out) {
  %sum = tail call fastcc i32 @sum(i32 3)
  store i32 %sum, ptr %out
  ret void
}

define ptx_kernel void @unaffected(ptr %out) {
  store i32 7, ptr %out
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{ptr @total, !"maxntidx", i32 64, !"kernel", i32 1}
