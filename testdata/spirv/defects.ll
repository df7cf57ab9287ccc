; What the translator gets wrong.
target triple = "spir64"

; It names %entry twice in the phi.
define i32 @repeated_edge(i32 %x) {
entry:
  switch i32 %x, label %other [ i32 1, label %join  i32 2, label %join ]
other:
  br label %join
join:
  %y = phi i32 [ 5, %entry ], [ 5, %entry ], [ %x, %other ]
  ret i32 %y
}

; It converts true to 1, and adds and orders bools as integers.
define float @bools(i1 %a, i1 %b) {
  %sum = add i1 %a, %b
  %less = icmp slt i1 %sum, %b
  %minus.one = sitofp i1 %less to float
  ret float %minus.one
}

; It shifts by 32 for a count of 0.
define i32 @funnel(i32 %high, i32 %low, i32 %count) {
  %y = call i32 @llvm.fshl.i32(i32 %high, i32 %low, i32 %count)
  ret i32 %y
}

; It divides by %a.
define { i32, i1 } @product(i32 %a, i32 %b) {
  %y = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %a, i32 %b)
  ret { i32, i1 } %y
}

; It loses a NaN.
define float @greater(float %a, float %b) {
  %y = call float @llvm.maximum.f32(float %a, float %b)
  ret float %y
}

define i1 @is_negative_normal(float %x) {
  %y = call i1 @llvm.is.fpclass.f32(float %x, i32 8)
  ret i1 %y
}

; It moves a byte even for a length of 0.
define void @move(ptr %to, ptr %from, i64 %length) {
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 0, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %length, i1 false)
  ret void
}
