; Initializers may form a cycle. A variable that other modules can see is in every image.
; RUN: module-split -split=kernel

@ping = internal global { ptr, ptr } { ptr @pong, ptr @callback }
@pong = internal global ptr @ping
@visible = global ptr @handler
@unused = external global i32

define void @callback() {
  ret void
}

define void @handler() {
  ret void
}

define spir_kernel void @with_cycle() {
  %next = load ptr, ptr @pong
  ret void
}

define spir_kernel void @plain() {
  ret void
}
