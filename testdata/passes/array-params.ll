; A plain array, an array of pointers within a struct, and an array of accessors.
; RUN: -passes=sycl-kernel-array-params
target datalayout = "e-i64:64"
target triple = "spir64"

%Inputs = type { i32, [2 x ptr] }
%Range = type { { [1 x i64] } }
%"class.sycl::_V1::accessor" = type { { %Range, %Range, %Range }, { ptr } }

; digits[0], digits[2], inputs.first, *inputs.more[0] and *inputs.more[1], as one decimal number.
define spir_kernel void @join(ptr %out, [3 x i32] %digits, ptr byval(%Inputs) align 8 %inputs) !kernel_arg_name !0 !sycl_kernel_omit_args !1 {
  %a = extractvalue [3 x i32] %digits, 0
  %b = extractvalue [3 x i32] %digits, 2
  %all = load %Inputs, ptr %inputs
  %c = extractvalue %Inputs %all, 0
  %d.at = extractvalue %Inputs %all, 1, 0
  %d = load i32, ptr %d.at
  %e.at = extractvalue %Inputs %all, 1, 1
  %e = load i32, ptr %e.at
  %ab = call i32 @append(i32 %a, i32 %b)
  %abc = call i32 @append(i32 %ab, i32 %c)
  %abcd = call i32 @append(i32 %abc, i32 %d)
  %abcde = call i32 @append(i32 %abcd, i32 %e)
  store i32 %abcde, ptr %out
  ret void
}

; The offset, access range, memory range and first element of views[1], likewise.
define spir_kernel void @view(ptr %out, ptr byval([2 x %"class.sycl::_V1::accessor"]) align 8 %views) {
  %second = getelementptr %"class.sycl::_V1::accessor", ptr %views, i32 1
  %words = load { i32, i32, i32, i32, i32, i32, ptr }, ptr %second
  %a = extractvalue { i32, i32, i32, i32, i32, i32, ptr } %words, 0
  %b = extractvalue { i32, i32, i32, i32, i32, i32, ptr } %words, 2
  %c = extractvalue { i32, i32, i32, i32, i32, i32, ptr } %words, 4
  %d.at = extractvalue { i32, i32, i32, i32, i32, i32, ptr } %words, 6
  %d = load i32, ptr %d.at
  %ab = call i32 @append(i32 %a, i32 %b)
  %abc = call i32 @append(i32 %ab, i32 %c)
  %abcd = call i32 @append(i32 %abc, i32 %d)
  store i32 %abcd, ptr %out
  ret void
}

define internal i32 @append(i32 %number, i32 %digit) {
  %shifted = mul i32 %number, 10
  %sum = add i32 %shifted, %digit
  ret i32 %sum
}

!0 = !{!"out", !"digits", !"inputs"}
!1 = !{i1 false, i1 true, i1 false, i1 false}
