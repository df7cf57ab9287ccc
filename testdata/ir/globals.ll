; Every kind of global, type, constant and attribute.
source_filename = "globals.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm ".globl first\0A.globl second"

%0 = type { i8, %Pair }
%Pair = type { i32, float }
%Packed = type <{ i8, i64 }>
%Hidden = type opaque
%"odd \22name\22\E9" = type {}
%OnlyInMetadata = type { i16 }

$group = comdat any
$"own name" = comdat largest
$unused = comdat exactmatch

@0 = private unnamed_addr constant [6 x i8] c"caf\E9\\\00", align 1
@1 = internal global %0 { i8 -1, %Pair { i32 7, float 2.5 } }
@packed = weak_odr dso_local global %Packed <{ i8 1, i64 9223372036854775807 }>, comdat($group)
@"own name" = linkonce_odr hidden global %"odd \22name\22\E9" zeroinitializer, comdat
@hidden = external global %Hidden
@maybe = extern_weak global i32
@imported = external dllimport global i32
@common = common global i32 0, align 4
@local = thread_local global i32 1
@fast = thread_local(initialexec) local_unnamed_addr addrspace(3) externally_initialized global i32 2, section "tls", partition "part", code_model "large", no_sanitize_address, align 16, !note !0 #0
@list = appending global [2 x ptr] [ptr @0, ptr @1]

@ints = constant { i1, i7, i64, i65, i128, i200, i32, i32 } { i1 true, i7 127, i64 18446744073709551615, i65 18446744073709551615, i128 -170141183460469231731687303715884105728, i200 12345678901234567890123456789012345678901234567890, i32 u0xFF, i32 s0xFF }
@floats = constant { half, bfloat, float, float, float, double, double, double, double } { half 1.5, bfloat 0xR3F80, float 0x3FB99999A0000000, float 0x7FF4000000000000, float -0.0, double 1.0e100, double 0.1, double 0x1, double 0x7FF0000000000000 }
@long = constant { x86_fp80, fp128, ppc_fp128 } { x86_fp80 0xK4000C90FDAA22168C235, fp128 0xL00000000000000014000921FB54442D1, ppc_fp128 0xM400921FB54442D183CA1A62633145C07 }
@vectors = constant { <2 x i32>, <4 x float>, <2 x ptr>, <2 x i1> } { <2 x i32> <i32 1, i32 poison>, <4 x float> splat (float 1.0), <2 x ptr> <ptr @0, ptr null>, <2 x i1> <i1 true, i1 false> }
@uniform = constant { [2 x i32], [2 x i8], [1 x i8], [0 x i8] } { [2 x i32] [i32 0, i32 0], [2 x i8] [i8 104, i8 105], [1 x i8] [i8 undef], [0 x i8] zeroinitializer }
@data = constant { [3 x i16], [2 x double] } { [3 x i16] [i16 1, i16 -2, i16 3], [2 x double] [double 1.0, double 2.0] }
@typed = global i8* bitcast (%0* @1 to i8*)
@folded = global ptr getelementptr inbounds (%0, ptr @1, i32 0, i32 0)
@member = global ptr getelementptr inbounds nuw inrange(-8, 8) ([2 x ptr], ptr @list, i64 0, i64 1)
@distance = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @0 to i64), i64 ptrtoint (ptr @1 to i64)) to i32)
@generic = global ptr addrspace(4) addrspacecast (ptr @common to ptr addrspace(4))
@wrapped = global { ptr, ptr, ptr } { ptr dso_local_equivalent @everything, ptr no_cfi @everything, ptr ptrauth (ptr @everything, i32 1, i64 42) }
@labels = constant [2 x ptr] [ptr blockaddress(@jumps, %named), ptr blockaddress(@jumps, %1)]

@other = weak protected alias i32, ptr @common
@inner = internal unnamed_addr alias %Pair, getelementptr (%0, ptr @1, i32 0, i32 1)
@picked = ifunc void (), ptr @resolver

declare !note !0 i32 @printf(ptr noalias readonly captures(none), ...) nounwind
declare cc 64 void @by_number()
declare cc200 void @unnamed_convention()
declare void @images(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0), target("spirv.Event"), <vscale x 4 x i32>)
declare noalias nonnull align 16 dereferenceable_or_null(8) ptr @allocate(i64 allocalign, i64) allockind("alloc,uninitialized") allocsize(0, 1) "alloc-family"="own"
declare range(i8 -3, 10) i8 @ranged(ptr initializes((0, 4), (8, 12)) captures(address, ret: address, provenance), float nofpclass(nan ninf sub), ptr byref(%Pair) align(4)) memory(read, argmem: readwrite) uwtable(sync) vscale_range(1, 16)

define internal ptr @resolver() {
  ret ptr @jumps
}

define void @jumps() {
  indirectbr ptr blockaddress(@jumps, %named), [label %named, label %1]
named:
  ret void
1:
  ret void
}

define weak_odr dso_local fastcc zeroext i8 @everything(ptr %out, ptr byval(%Packed) align 8 %"in put", i16 signext %0) unnamed_addr #1 #2 cold section ".text.all" partition "part" comdat($group) align 32 gc "shadow-stack" prefix i32 1 prologue i8 -112 personality ptr @printf !note !1 {
  ret i8 0
}

attributes #0 = { "key"="value" "flag" }
attributes #1 = { "z"="\0A" nounwind alignstack=16 }
attributes #2 = { "a" noinline }

!named = !{!0, !2}
!named = !{!3}
!\31\20odd = !{}

!0 = !{!"text\00\FF", i32 1, null, !{}, ptr @0}
!1 = distinct !{!1, %OnlyInMetadata { i16 3 }}
!2 = !{!"text\00\FF", i32 1, null, !{}, ptr @0}
!3 = !{!4, %OnlyInMetadata zeroinitializer}
!4 = !{!3}
