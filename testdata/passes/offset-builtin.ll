; The builtin of newer compilers, reached through a function pointer.
; RUN: -passes=globaloffset
target triple = "nvptx64-nvidia-cuda"

@choices = constant [2 x ptr] [ptr @offset, ptr @negated]

declare i64 @_Z27__spirv_BuiltInGlobalOffseti(i32)

define i64 @offset(i32 %dimension) {
  %value = call i64 @_Z27__spirv_BuiltInGlobalOffseti(i32 %dimension)
  ret i64 %value
}

define i64 @negated(i32 %number) {
  %wide = sext i32 %number to i64
  %negated = sub i64 0, %wide
  ret i64 %negated
}

define ptx_kernel void @choose(ptr %out, i32 %choice, i32 %argument) {
  %entry = getelementptr ptr, ptr @choices, i32 %choice
  %function = load ptr, ptr %entry
  %wide = call i64 %function(i32 %argument)
  %value = trunc i64 %wide to i32
  store i32 %value, ptr %out
  ret void
}
