; Every instruction and flag.
source_filename = "instructions.c"

%Pair = type { i32, { float, [2 x i8] } }

@type_info = external constant ptr

declare i32 @personality(...)
declare i32 @__CxxFrameHandler3(...)
declare void @work(i32)
declare float @measure(float)

define i32 @integers(i32 %a, i32 %b, <2 x i32> %v) {
entry:
  %add = add nsw nuw i32 %a, %b
  %sub = sub nsw i32 %add, -1
  %mul = mul nuw i32 %sub, 3
  %0 = udiv exact i32 %mul, %b
  %1 = sdiv i32 %0, %b
  %2 = urem i32 %1, %b
  %3 = srem i32 %2, %b
  %4 = shl nuw nsw i32 %3, 1
  %5 = lshr exact i32 %4, 1
  %6 = ashr i32 %5, 1
  %7 = and i32 %6, 255
  %8 = or disjoint i32 %7, 256
  xor i32 %8, %a
  %less = icmp samesign ult i32 %9, %a
  %lanes = icmp sge <2 x i32> %v, zeroinitializer
  %short = trunc nuw nsw i32 %9 to i16
  %long = zext nneg i16 %short to i64
  %signed = sext <2 x i1> %lanes to <2 x i64>
  %frozen = freeze i32 %9
  %chosen = select i1 %less, i32 %frozen, i32 undef
  ret i32 %chosen
}

define float @floats(float %x, i32 %n) {
  %a = fadd fast float %x, 1.0
  %b = fsub nnan ninf float %a, %x
  %c = fmul nsz arcp float %b, %x
  %d = fdiv contract afn float %c, %x, !fpmath !0
  %e = frem reassoc float %d, %x
  %f = fneg nnan float %e
  %ordered = fcmp nnan oge float %f, %x
  %always = fcmp true float %f, %x
  %wide = fpext float %f to double
  %narrow = fptrunc double %wide to half
  %u = fptoui half %narrow to i8
  %s = fptosi half %narrow to i8
  %g = uitofp nneg i8 %u to float
  %h = sitofp i8 %s to float
  %bits = bitcast float %h to i32
  %i = select nsz i1 %ordered, float %g, float %h
  %j = notail call afn float @measure(float noundef %i) nounwind
  ret float %j
}

define void @memory(ptr %p, i64 %n, <2 x i64> %offsets) {
  %one = alloca %Pair, align 8
  %many = alloca i8, i64 %n, align 16
  %private = alloca i32, align 4, addrspace(5)
  %error = alloca swifterror ptr, align 8
  %member = getelementptr inbounds %Pair, ptr %one, i32 0, i32 1, i32 1, i64 %n
  %near = getelementptr nusw nuw i8, ptr %p, i64 4
  %lanes = getelementptr i32, ptr %p, <2 x i64> %offsets
  %number = ptrtoint ptr %near to i64
  %again = inttoptr i64 %number to ptr
  %flat = addrspacecast ptr addrspace(5) %private to ptr
  %a = load volatile i32, ptr %flat, align 4, !custom !1, !range !2
  %b = load atomic i32, ptr %p syncscope("workgroup") acquire, align 4
  store i8 0, ptr %member, align 1, !nontemporal !{i32 1}
  store atomic volatile i32 %a, ptr %p syncscope("singlethread") seq_cst, align 4
  fence acq_rel
  %pair = cmpxchg weak volatile ptr %p, i32 %a, i32 %b syncscope("agent") release monotonic, align 8
  %old = extractvalue { i32, i1 } %pair, 0
  %c = atomicrmw volatile add ptr %p, i32 %old monotonic, align 4
  %d = atomicrmw uinc_wrap ptr %p, i32 %c seq_cst, align 4
  %e = atomicrmw fmax ptr %p, float 1.0 acquire, align 4
  %next = va_arg ptr %p, i32
  ret void
}

define i8 @aggregates(%Pair %pair, <4 x i16> %v, <vscale x 2 x i64> %s) {
  %changed = insertvalue %Pair %pair, i8 1, 1, 1, 0
  %byte = extractvalue %Pair %changed, 1, 1, 1
  %lane = extractelement <4 x i16> %v, i64 3
  %w = insertelement <4 x i16> poison, i16 %lane, i32 0
  %mixed = shufflevector <4 x i16> %v, <4 x i16> %w, <2 x i32> <i32 4, i32 poison>
  %all = shufflevector <vscale x 2 x i64> %s, <vscale x 2 x i64> poison, <vscale x 2 x i32> zeroinitializer
  ret i8 %byte
}

define float @control(i32 %n, ptr %callee) {
  br label %"the loop"
"the loop":
  %i = phi i32 [ 0, %0 ], [ %next, %"the loop" ], [ %next, %7 ]
  %sum = phi nnan float [ 0.0, %0 ], [ %sum, %"the loop" ], [ 1.0, %7 ]
  %next = add i32 %i, 1
  switch i32 %next, label %7 [ i32 1, label %"the loop"
                               i32 -2, label %done ]
7:
  %again = tail call spir_func signext i1 (i32, ...) %callee(i32 inreg %n, double 1.0) [ "deopt"(i32 %i, ptr null), "own"() ]
  br i1 %again, label %"the loop", label %done, !llvm.loop !3
done:
  %time = call i64 asm sideeffect alignstack inteldialect "rdtsc\0A", "=A,r,~{flags}"(i32 %n)
  callbr void asm "", "!i"() to label %out [label %never]
out:
  ret float %sum
never:
  unreachable
  uselistorder i32 %n, { 1, 0 }
}

define void @forward(ptr %p, ...) {
  musttail call void (ptr, ...) @forward(ptr %p, ...)
  ret void
}

define void @itanium() personality ptr @personality {
  invoke void @work(i32 1) cold to label %fine unwind label %thrown
fine:
  ret void
thrown:
  %exception = landingpad { ptr, i32 } cleanup catch ptr @type_info filter [1 x ptr] [ptr @type_info]
  resume { ptr, i32 } %exception
}

define void @funclets() personality ptr @__CxxFrameHandler3 {
  invoke void @work(i32 1) to label %fine unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %clean
handler:
  %catch = catchpad within %switch [ptr @type_info, i32 0, ptr null]
  call void @work(i32 2) [ "funclet"(token %catch) ]
  catchret from %catch to label %fine
clean:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
fine:
  /* An intrinsic needs no declaration. */
  call void @llvm.donothing()
  ret void
}

!0 = !{float 2.5}
!1 = !{}
!2 = !{i32 0, i32 10}
!3 = distinct !{!3, !4}
!4 = !{!"llvm.loop.mustprogress"}
