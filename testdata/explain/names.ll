; Names that would be markup, or act on a terminal, if they were not kept as text.

define spir_kernel void @"</script><img src=x onerror=alert(1)>"() !sycl_used_aspects !0 {
  call void @"a \22quoted\22 \5CN &amp; <!--"()
  ret void
}

define spir_kernel void @"caf\C3\A9 \E9 \1B[2J"() {
  call void @"a \22quoted\22 \5CN &amp; <!--"()
  ret void
}

define internal void @"a \22quoted\22 \5CN &amp; <!--"() {
  ret void
}

!0 = !{!1}
!1 = !{!"fp64", i32 6}
