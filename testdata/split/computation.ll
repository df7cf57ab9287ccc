; Kernels that can run on the host, and that reach their code in three ways.
; RUN: post-link -split=kernel
target triple = "spir64"

@seven = internal constant i32 7
@steps = internal constant { ptr, ptr } { ptr @seven, ptr @square }
@same_as_twice = internal alias i32 (i32), ptr @twice

define internal i32 @twice(i32 %x) {
  %sum = add i32 %x, %x
  ret i32 %sum
}

define linkonce_odr i32 @square(i32 %x) {
  %product = mul i32 %x, %x
  ret i32 %product
}

define i32 @factorial(i32 %n) {
  %is_last = icmp eq i32 %n, 1
  br i1 %is_last, label %last, label %more
last:
  ret i32 1
more:
  %next = sub i32 %n, 1
  %rest = call i32 @factorial(i32 %next)
  %product = mul i32 %n, %rest
  ret i32 %product
}

define spir_kernel void @by_alias(ptr %out) {
  %value = call i32 @same_as_twice(i32 21)
  store i32 %value, ptr %out
  ret void
}

define spir_kernel void @by_table(ptr %out) {
  %steps = load { ptr, ptr }, ptr @steps
  %place = extractvalue { ptr, ptr } %steps, 0
  %function = extractvalue { ptr, ptr } %steps, 1
  %argument = load i32, ptr %place
  %value = call i32 %function(i32 %argument)
  store i32 %value, ptr %out
  ret void
}

define spir_kernel void @by_recursion(ptr %out) {
  %value = call i32 @factorial(i32 6)
  store i32 %value, ptr %out
  ret void
}
