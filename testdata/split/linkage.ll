; What is internalized, and what that does to comdats.
; RUN: post-link -split=source
; RUN: post-link -symbols -compat=2024

$alone = comdat any
$pair = comdat any
$guarded = comdat any

@guard = linkonce_odr global i8 0, comdat($guarded)

define linkonce_odr hidden void @alone() comdat {
  ret void
}

define linkonce_odr void @pair() comdat {
  call void @partner()
  ret void
}

define linkonce_odr void @partner() comdat($pair) {
  ret void
}

define linkonce_odr void @guarded() comdat {
  store i8 1, ptr @guard
  ret void
}

define dllexport void @exported() {
  ret void
}

define void @unreachable() {
  ret void
}

define spir_kernel void @kernel() {
  call void @alone()
  call void @pair()
  call void @guarded()
  call void @exported()
  ret void
}
