; ModuleID = 'imaging.cpp'
source_filename = "imaging.cpp"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1"
target triple = "spirv64-unknown-unknown"

%class.anon = type { %struct.Picture }
%struct.Picture = type { ptr addrspace(4), i32, i32 }
%struct.Pixel = type { float, float, float }
%class.anon.0 = type { %struct.Picture, ptr addrspace(4) }
%class.anon.1 = type { %struct.Picture }
%class.anon.2 = type <{ %struct.Picture, i8, [7 x i8] }>
%struct.Reinhard = type { %struct.Curve }
%struct.Curve = type { ptr }
%struct.Clip = type { %struct.Curve }

$_ZNK7Picture2atEii = comdat any

$_Z9luminanceRK5Pixel = comdat any

$_Z7fallofff = comdat any

$_Z3mapRK5CurveRK5Pixel = comdat any

$_ZNK8Reinhard5applyEf = comdat any

$_ZNK4Clip5applyEf = comdat any

$_ZTV8Reinhard = comdat any

$_ZTV4Clip = comdat any

@_ZTV8Reinhard = linkonce_odr unnamed_addr addrspace(1) constant { [3 x ptr addrspace(1)] } { [3 x ptr addrspace(1)] [ptr addrspace(1) null, ptr addrspace(1) null, ptr addrspace(1) addrspacecast (ptr @_ZNK8Reinhard5applyEf to ptr addrspace(1))] }, comdat, align 8
@_ZTV4Clip = linkonce_odr unnamed_addr addrspace(1) constant { [3 x ptr addrspace(1)] } { [3 x ptr addrspace(1)] [ptr addrspace(1) null, ptr addrspace(1) null, ptr addrspace(1) addrspacecast (ptr @_ZNK4Clip5applyEf to ptr addrspace(1))] }, comdat, align 8

; Function Attrs: convergent mustprogress norecurse nounwind
define spir_kernel void @_ZTSZ9grayscale7PictureE9Grayscale(ptr noundef byval(%class.anon) align 8 %body) local_unnamed_addr #0 !dbg !10 {
entry:
  %body.ascast = addrspacecast ptr %body to ptr addrspace(4)
  %call.i.i = tail call spir_func noundef i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 noundef 0) #9, !dbg !13
  %conv.i.i = trunc i64 %call.i.i to i32, !dbg !18
  %call.i8.i = tail call spir_func noundef i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 noundef 1) #9, !dbg !19
  %conv.i9.i = trunc i64 %call.i8.i to i32, !dbg !22
  %call3.i = call spir_func noundef align 4 dereferenceable(12) ptr addrspace(4) @_ZNK7Picture2atEii(ptr addrspace(4) noundef align 8 dereferenceable_or_null(16) %body.ascast, i32 noundef %conv.i.i, i32 noundef %conv.i9.i) #10, !dbg !23
  %call4.i = call spir_func noundef float @_Z9luminanceRK5Pixel(ptr addrspace(4) noundef align 4 dereferenceable(12) %call3.i) #10, !dbg !24
  store float %call4.i, ptr addrspace(4) %call3.i, align 4, !dbg !25, !tbaa !26
  %ref.tmp.sroa.4.0..sroa_idx.i = getelementptr inbounds nuw i8, ptr addrspace(4) %call3.i, i64 4, !dbg !25
  store float %call4.i, ptr addrspace(4) %ref.tmp.sroa.4.0..sroa_idx.i, align 4, !dbg !25, !tbaa !26
  %ref.tmp.sroa.5.0..sroa_idx.i = getelementptr inbounds nuw i8, ptr addrspace(4) %call3.i, i64 8, !dbg !25
  store float %call4.i, ptr addrspace(4) %ref.tmp.sroa.5.0..sroa_idx.i, align 4, !dbg !25, !tbaa !26
  ret void, !dbg !28
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress noinline norecurse nounwind
define linkonce_odr spir_func noundef align 4 dereferenceable(12) ptr addrspace(4) @_ZNK7Picture2atEii(ptr addrspace(4) noundef align 8 dereferenceable_or_null(16) %this, i32 noundef %x, i32 noundef %y) local_unnamed_addr #2 comdat align 2 !dbg !29 {
entry:
  %cmp = icmp slt i32 %x, 0, !dbg !30
  br i1 %cmp, label %cond.end6, label %cond.false, !dbg !31

cond.false:                                       ; preds = %entry
  %width = getelementptr inbounds nuw i8, ptr addrspace(4) %this, i64 8, !dbg !32
  %0 = load i32, ptr addrspace(4) %width, align 8, !dbg !32, !tbaa !33
  %sub = add nsw i32 %0, -1
  %spec.select = tail call i32 @llvm.smin.i32(i32 %x, i32 %sub), !dbg !37
  br label %cond.end6, !dbg !37

cond.end6:                                        ; preds = %cond.false, %entry
  %cond7 = phi i32 [ 0, %entry ], [ %spec.select, %cond.false ], !dbg !38
  %cmp8 = icmp slt i32 %y, 0, !dbg !39
  br i1 %cmp8, label %cond.end18, label %cond.false10, !dbg !40

cond.false10:                                     ; preds = %cond.end6
  %height = getelementptr inbounds nuw i8, ptr addrspace(4) %this, i64 12, !dbg !41
  %1 = load i32, ptr addrspace(4) %height, align 4, !dbg !41, !tbaa !42
  %sub15 = add nsw i32 %1, -1
  %spec.select28 = tail call i32 @llvm.smin.i32(i32 %y, i32 %sub15), !dbg !43
  br label %cond.end18, !dbg !43

cond.end18:                                       ; preds = %cond.false10, %cond.end6
  %cond19 = phi i32 [ 0, %cond.end6 ], [ %spec.select28, %cond.false10 ], !dbg !44
  %2 = load ptr addrspace(4), ptr addrspace(4) %this, align 8, !dbg !45, !tbaa !46
  %width20 = getelementptr inbounds nuw i8, ptr addrspace(4) %this, i64 8, !dbg !47
  %3 = load i32, ptr addrspace(4) %width20, align 8, !dbg !47, !tbaa !33
  %mul = mul nsw i32 %3, %cond19, !dbg !48
  %add = add nsw i32 %mul, %cond7, !dbg !49
  %idxprom = sext i32 %add to i64, !dbg !45
  %arrayidx = getelementptr inbounds %struct.Pixel, ptr addrspace(4) %2, i64 %idxprom, !dbg !50
  ret ptr addrspace(4) %arrayidx, !dbg !51
}

; Function Attrs: mustprogress noinline norecurse nounwind
define linkonce_odr spir_func noundef float @_Z9luminanceRK5Pixel(ptr addrspace(4) noundef align 4 dereferenceable(12) %pixel) local_unnamed_addr #2 comdat !dbg !52 {
entry:
  %0 = load float, ptr addrspace(4) %pixel, align 4, !dbg !53, !tbaa !54
  %green = getelementptr inbounds nuw i8, ptr addrspace(4) %pixel, i64 4, !dbg !56
  %1 = load float, ptr addrspace(4) %green, align 4, !dbg !56, !tbaa !57
  %mul1 = fmul float %1, 0x3FE6E2EB20000000, !dbg !58
  %2 = tail call float @llvm.fmuladd.f32(float %0, float 0x3FCB367A00000000, float %mul1), !dbg !59
  %blue = getelementptr inbounds nuw i8, ptr addrspace(4) %pixel, i64 8, !dbg !60
  %3 = load float, ptr addrspace(4) %blue, align 4, !dbg !60, !tbaa !61
  %4 = tail call float @llvm.fmuladd.f32(float %3, float 0x3FB27BB300000000, float %2), !dbg !62
  ret float %4, !dbg !63
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p4.p4.i64(ptr addrspace(4) noalias writeonly captures(none), ptr addrspace(4) noalias readonly captures(none), i64, i1 immarg) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: convergent nounwind
declare !dbg !64 spir_func noundef i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 noundef) local_unnamed_addr #4

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #5

; Function Attrs: convergent mustprogress norecurse nounwind
define spir_kernel void @_ZTSZ5edgesPf7PictureE5Edges(ptr noundef byval(%class.anon.0) align 8 %body) local_unnamed_addr #0 !dbg !65 {
entry:
  %body.ascast = addrspacecast ptr %body to ptr addrspace(4)
  %call.i.i = tail call spir_func noundef i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 noundef 0) #9, !dbg !66
  %conv.i.i = trunc i64 %call.i.i to i32, !dbg !70
  %call.i27.i = tail call spir_func noundef i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 noundef 1) #9, !dbg !71
  %conv.i28.i = trunc i64 %call.i27.i to i32, !dbg !73
  %add.i = add nsw i32 %conv.i.i, 1, !dbg !74
  %call3.i = call spir_func noundef align 4 dereferenceable(12) ptr addrspace(4) @_ZNK7Picture2atEii(ptr addrspace(4) noundef align 8 dereferenceable_or_null(24) %body.ascast, i32 noundef %add.i, i32 noundef %conv.i28.i) #10, !dbg !75
  %call4.i = call spir_func noundef float @_Z9luminanceRK5Pixel(ptr addrspace(4) noundef align 4 dereferenceable(12) %call3.i) #10, !dbg !76
  %sub.i = add nsw i32 %conv.i.i, -1, !dbg !77
  %call5.i = call spir_func noundef align 4 dereferenceable(12) ptr addrspace(4) @_ZNK7Picture2atEii(ptr addrspace(4) noundef align 8 dereferenceable_or_null(24) %body.ascast, i32 noundef %sub.i, i32 noundef %conv.i28.i) #10, !dbg !78
  %call6.i = call spir_func noundef float @_Z9luminanceRK5Pixel(ptr addrspace(4) noundef align 4 dereferenceable(12) %call5.i) #10, !dbg !79
  %sub7.i = fsub float %call4.i, %call6.i, !dbg !80
  %add8.i = add nsw i32 %conv.i28.i, 1, !dbg !81
  %call9.i = call spir_func noundef align 4 dereferenceable(12) ptr addrspace(4) @_ZNK7Picture2atEii(ptr addrspace(4) noundef align 8 dereferenceable_or_null(24) %body.ascast, i32 noundef %conv.i.i, i32 noundef %add8.i) #10, !dbg !82
  %call10.i = call spir_func noundef float @_Z9luminanceRK5Pixel(ptr addrspace(4) noundef align 4 dereferenceable(12) %call9.i) #10, !dbg !83
  %sub11.i = add nsw i32 %conv.i28.i, -1, !dbg !84
  %call12.i = call spir_func noundef align 4 dereferenceable(12) ptr addrspace(4) @_ZNK7Picture2atEii(ptr addrspace(4) noundef align 8 dereferenceable_or_null(24) %body.ascast, i32 noundef %conv.i.i, i32 noundef %sub11.i) #10, !dbg !85
  %call13.i = call spir_func noundef float @_Z9luminanceRK5Pixel(ptr addrspace(4) noundef align 4 dereferenceable(12) %call12.i) #10, !dbg !86
  %sub14.i = fsub float %call10.i, %call13.i, !dbg !87
  %mul15.i = fmul float %sub14.i, %sub14.i, !dbg !88
  %0 = call float @llvm.fmuladd.f32(float %sub7.i, float %sub7.i, float %mul15.i), !dbg !89
  %1 = getelementptr inbounds nuw i8, ptr addrspace(4) %body.ascast, i64 16, !dbg !90
  %2 = load ptr addrspace(4), ptr addrspace(4) %1, align 8, !dbg !90, !tbaa !91
  %width.i = getelementptr inbounds nuw i8, ptr addrspace(4) %body.ascast, i64 8, !dbg !94
  %3 = load i32, ptr addrspace(4) %width.i, align 8, !dbg !94, !tbaa !95
  %mul.i = mul nsw i32 %3, %conv.i28.i, !dbg !96
  %add16.i = add nsw i32 %mul.i, %conv.i.i, !dbg !97
  %idxprom.i = sext i32 %add16.i to i64, !dbg !90
  %arrayidx.i = getelementptr inbounds float, ptr addrspace(4) %2, i64 %idxprom.i, !dbg !90
  store float %0, ptr addrspace(4) %arrayidx.i, align 4, !dbg !98, !tbaa !26
  ret void, !dbg !99
}

; Function Attrs: convergent mustprogress norecurse nounwind
define spir_kernel void @_ZTSZ8vignette7PictureE8Vignette(ptr noundef byval(%class.anon.1) align 8 %body) local_unnamed_addr #0 !dbg !100 {
entry:
  %body.ascast = addrspacecast ptr %body to ptr addrspace(4)
  %call.i.i = tail call spir_func noundef i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 noundef 0) #9, !dbg !101
  %conv.i.i = trunc i64 %call.i.i to i32, !dbg !105
  %conv.i = sitofp i32 %conv.i.i to float, !dbg !106
  %width.i = getelementptr inbounds nuw i8, ptr addrspace(4) %body.ascast, i64 8, !dbg !107
  %0 = load i32, ptr addrspace(4) %width.i, align 8, !dbg !107, !tbaa !108
  %conv2.i = sitofp i32 %0 to float, !dbg !110
  %div.i = fdiv float %conv.i, %conv2.i, !dbg !111
  %sub.i = fadd float %div.i, -5.000000e-01, !dbg !112
  %call.i25.i = tail call spir_func noundef i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 noundef 1) #9, !dbg !113
  %conv.i26.i = trunc i64 %call.i25.i to i32, !dbg !115
  %conv4.i = sitofp i32 %conv.i26.i to float, !dbg !116
  %height.i = getelementptr inbounds nuw i8, ptr addrspace(4) %body.ascast, i64 12, !dbg !117
  %1 = load i32, ptr addrspace(4) %height.i, align 4, !dbg !117, !tbaa !118
  %conv5.i = sitofp i32 %1 to float, !dbg !119
  %div6.i = fdiv float %conv4.i, %conv5.i, !dbg !120
  %sub7.i = fadd float %div6.i, -5.000000e-01, !dbg !121
  %mul8.i = fmul float %sub7.i, %sub7.i, !dbg !122
  %2 = tail call float @llvm.fmuladd.f32(float %sub.i, float %sub.i, float %mul8.i), !dbg !123
  %call9.i = tail call spir_func noundef float @_Z7fallofff(float noundef %2) #10, !dbg !124
  %call.i27.i = tail call spir_func noundef i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 noundef 0) #9, !dbg !125
  %conv.i28.i = trunc i64 %call.i27.i to i32, !dbg !127
  %call.i29.i = tail call spir_func noundef i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 noundef 1) #9, !dbg !128
  %conv.i30.i = trunc i64 %call.i29.i to i32, !dbg !130
  %call12.i = call spir_func noundef align 4 dereferenceable(12) ptr addrspace(4) @_ZNK7Picture2atEii(ptr addrspace(4) noundef align 8 dereferenceable_or_null(16) %body.ascast, i32 noundef %conv.i28.i, i32 noundef %conv.i30.i) #10, !dbg !131
  %3 = load float, ptr addrspace(4) %call12.i, align 4, !dbg !132, !tbaa !54
  %mul.i = fmul float %call9.i, %3, !dbg !133
  %green14.i = getelementptr inbounds nuw i8, ptr addrspace(4) %call12.i, i64 4, !dbg !134
  %4 = load float, ptr addrspace(4) %green14.i, align 4, !dbg !134, !tbaa !57
  %mul15.i = fmul float %call9.i, %4, !dbg !135
  %blue16.i = getelementptr inbounds nuw i8, ptr addrspace(4) %call12.i, i64 8, !dbg !136
  %5 = load float, ptr addrspace(4) %blue16.i, align 4, !dbg !136, !tbaa !61
  %mul17.i = fmul float %call9.i, %5, !dbg !137
  store float %mul.i, ptr addrspace(4) %call12.i, align 4, !dbg !138, !tbaa !26
  store float %mul15.i, ptr addrspace(4) %green14.i, align 4, !dbg !138, !tbaa !26
  store float %mul17.i, ptr addrspace(4) %blue16.i, align 4, !dbg !138, !tbaa !26
  ret void, !dbg !139
}

; Function Attrs: mustprogress noinline norecurse nounwind
define linkonce_odr spir_func noundef float @_Z7fallofff(float noundef %distance) local_unnamed_addr #2 comdat !dbg !140 {
entry:
  %conv = fpext float %distance to double, !dbg !141
  %0 = tail call double @llvm.fmuladd.f64(double %conv, double 9.000000e-01, double 1.000000e+00), !dbg !142
  %div = fdiv double 1.000000e+00, %0, !dbg !143
  %conv1 = fptrunc double %div to float, !dbg !144
  ret float %conv1, !dbg !145
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fmuladd.f64(double, double, double) #5

; Function Attrs: convergent mustprogress norecurse nounwind
define spir_kernel void @_ZTSZ8tone_map7PicturebE7ToneMap(ptr noundef byval(%class.anon.2) align 8 %body) local_unnamed_addr #0 !dbg !146 {
entry:
  %reinhard.i = alloca %struct.Reinhard, align 8
  %clip.i = alloca %struct.Clip, align 8
  %ref.tmp.i = alloca %struct.Pixel, align 4
  %body.ascast = addrspacecast ptr %body to ptr addrspace(4)
  %reinhard.ascast.i = addrspacecast ptr %reinhard.i to ptr addrspace(4)
  %clip.ascast.i = addrspacecast ptr %clip.i to ptr addrspace(4)
  %ref.tmp.ascast.i = addrspacecast ptr %ref.tmp.i to ptr addrspace(4)
  call void @llvm.lifetime.start.p0(ptr nonnull %reinhard.i) #10, !dbg !147
  store ptr addrspace(1) getelementptr inbounds nuw inrange(-16, 8) (i8, ptr addrspace(1) @_ZTV8Reinhard, i64 16), ptr addrspace(4) %reinhard.ascast.i, align 8, !dbg !150, !tbaa !153
  call void @llvm.lifetime.start.p0(ptr nonnull %clip.i) #10, !dbg !155
  store ptr addrspace(1) getelementptr inbounds nuw inrange(-16, 8) (i8, ptr addrspace(1) @_ZTV4Clip, i64 16), ptr addrspace(4) %clip.ascast.i, align 8, !dbg !156, !tbaa !153
  %call.i.i = tail call spir_func noundef i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 noundef 0) #9, !dbg !159
  %conv.i.i = trunc i64 %call.i.i to i32, !dbg !161
  %call.i5.i = tail call spir_func noundef i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 noundef 1) #9, !dbg !162
  %conv.i6.i = trunc i64 %call.i5.i to i32, !dbg !164
  %call3.i = call spir_func noundef align 4 dereferenceable(12) ptr addrspace(4) @_ZNK7Picture2atEii(ptr addrspace(4) noundef align 8 dereferenceable_or_null(17) %body.ascast, i32 noundef %conv.i.i, i32 noundef %conv.i6.i) #10, !dbg !165
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp.i) #10, !dbg !166
  %0 = getelementptr inbounds nuw i8, ptr addrspace(4) %body.ascast, i64 16, !dbg !167
  %1 = load i8, ptr addrspace(4) %0, align 8, !dbg !168, !tbaa !169, !range !172, !noundef !12
  %loadedv.i = trunc nuw i8 %1 to i1, !dbg !173
  %reinhard.ascast.clip.ascast.i = select i1 %loadedv.i, ptr addrspace(4) %reinhard.ascast.i, ptr addrspace(4) %clip.ascast.i, !dbg !167
  call spir_func void @_Z3mapRK5CurveRK5Pixel(ptr dead_on_unwind nonnull writable sret(%struct.Pixel) align 4 %ref.tmp.i, ptr addrspace(4) noundef align 8 dereferenceable(8) %reinhard.ascast.clip.ascast.i, ptr addrspace(4) noundef align 4 dereferenceable(12) %call3.i) #9, !dbg !166
  call void @llvm.memcpy.p4.p4.i64(ptr addrspace(4) noundef align 4 dereferenceable(12) %call3.i, ptr addrspace(4) noundef align 4 dereferenceable(12) %ref.tmp.ascast.i, i64 12, i1 false), !dbg !174, !tbaa.struct !175
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp.i) #10, !dbg !176
  call void @llvm.lifetime.end.p0(ptr nonnull %clip.i) #10, !dbg !177
  call void @llvm.lifetime.end.p0(ptr nonnull %reinhard.i) #10, !dbg !177
  ret void, !dbg !178
}

; Function Attrs: convergent mustprogress noinline norecurse nounwind
define linkonce_odr spir_func void @_Z3mapRK5CurveRK5Pixel(ptr dead_on_unwind noalias writable sret(%struct.Pixel) align 4 %agg.result, ptr addrspace(4) noundef align 8 dereferenceable(8) %curve, ptr addrspace(4) noundef align 4 dereferenceable(12) %pixel) local_unnamed_addr #6 comdat !dbg !179 {
entry:
  %0 = load float, ptr addrspace(4) %pixel, align 4, !dbg !180, !tbaa !54
  %vtable = load ptr addrspace(1), ptr addrspace(4) %curve, align 8, !dbg !181, !tbaa !153
  %1 = load ptr addrspace(1), ptr addrspace(1) %vtable, align 8, !dbg !181
  %call = tail call spir_func noundef addrspace(1) float %1(ptr addrspace(4) noundef align 8 dereferenceable_or_null(8) %curve, float noundef %0) #9, !dbg !182
  store float %call, ptr %agg.result, align 4, !dbg !183, !tbaa !54
  %green = getelementptr inbounds nuw i8, ptr %agg.result, i64 4, !dbg !184
  %green2 = getelementptr inbounds nuw i8, ptr addrspace(4) %pixel, i64 4, !dbg !185
  %2 = load float, ptr addrspace(4) %green2, align 4, !dbg !185, !tbaa !57
  %vtable3 = load ptr addrspace(1), ptr addrspace(4) %curve, align 8, !dbg !186, !tbaa !153
  %3 = load ptr addrspace(1), ptr addrspace(1) %vtable3, align 8, !dbg !186
  %call5 = tail call spir_func noundef addrspace(1) float %3(ptr addrspace(4) noundef align 8 dereferenceable_or_null(8) %curve, float noundef %2) #9, !dbg !187
  store float %call5, ptr %green, align 4, !dbg !183, !tbaa !57
  %blue = getelementptr inbounds nuw i8, ptr %agg.result, i64 8, !dbg !184
  %blue6 = getelementptr inbounds nuw i8, ptr addrspace(4) %pixel, i64 8, !dbg !188
  %4 = load float, ptr addrspace(4) %blue6, align 4, !dbg !188, !tbaa !61
  %vtable7 = load ptr addrspace(1), ptr addrspace(4) %curve, align 8, !dbg !189, !tbaa !153
  %5 = load ptr addrspace(1), ptr addrspace(1) %vtable7, align 8, !dbg !189
  %call9 = tail call spir_func noundef addrspace(1) float %5(ptr addrspace(4) noundef align 8 dereferenceable_or_null(8) %curve, float noundef %4) #9, !dbg !190
  store float %call9, ptr %blue, align 4, !dbg !183, !tbaa !61
  ret void, !dbg !191
}

; Function Attrs: mustprogress norecurse nounwind
define linkonce_odr spir_func noundef float @_ZNK8Reinhard5applyEf(ptr addrspace(4) noundef align 8 dereferenceable_or_null(8) %this, float noundef %value) unnamed_addr #7 comdat align 2 !dbg !192 {
entry:
  %add = fadd float %value, 1.000000e+00, !dbg !193
  %div = fdiv float %value, %add, !dbg !194
  ret float %div, !dbg !195
}

; Function Attrs: mustprogress norecurse nounwind
define linkonce_odr spir_func noundef float @_ZNK4Clip5applyEf(ptr addrspace(4) noundef align 8 dereferenceable_or_null(8) %this, float noundef %value) unnamed_addr #7 comdat align 2 !dbg !196 {
entry:
  %cmp = fcmp olt float %value, 1.000000e+00, !dbg !197
  %cond = select i1 %cmp, float %value, float 1.000000e+00, !dbg !198
  ret float %cond, !dbg !199
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #8

attributes #0 = { convergent mustprogress norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { mustprogress noinline norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { convergent nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #5 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #6 = { convergent mustprogress noinline norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #7 = { mustprogress norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #8 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #9 = { convergent nounwind }
attributes #10 = { nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5}
!llvm.errno.tbaa = !{!6}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "imaging.cpp", directory: ".", checksumkind: CSK_MD5, checksum: "98c226597a44515b2dc526fc171f32a6")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 7, !"frame-pointer", i32 2}
!6 = !{!7, !7, i64 0}
!7 = !{!"int", !8, i64 0}
!8 = !{!"omnipotent char", !9, i64 0}
!9 = !{!"Simple C++ TBAA"}
!10 = distinct !DISubprogram(linkageName: "_ZTSZ9grayscale7PictureE9Grayscale", scope: !1, file: !1, type: !11, flags: DIFlagArtificial | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!11 = !DISubroutineType(types: !12)
!12 = !{}
!13 = !DILocation(line: 25, column: 30, scope: !14, inlinedAt: !15, atomGroup: 1, atomRank: 3)
!14 = distinct !DISubprogram(name: "column", scope: !1, file: !1, line: 25, type: !11, scopeLine: 25, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!15 = distinct !DILocation(line: 55, column: 31, scope: !16, inlinedAt: !17)
!16 = distinct !DISubprogram(name: "operator()", scope: !1, file: !1, line: 54, type: !11, scopeLine: 54, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!17 = distinct !DILocation(line: 5, column: 67, scope: !10)
!18 = !DILocation(line: 25, column: 30, scope: !14, inlinedAt: !15, atomGroup: 1, atomRank: 2)
!19 = !DILocation(line: 26, column: 27, scope: !20, inlinedAt: !21, atomGroup: 1, atomRank: 3)
!20 = distinct !DISubprogram(name: "row", scope: !1, file: !1, line: 26, type: !11, scopeLine: 26, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!21 = distinct !DILocation(line: 55, column: 41, scope: !16, inlinedAt: !17)
!22 = !DILocation(line: 26, column: 27, scope: !20, inlinedAt: !21, atomGroup: 1, atomRank: 2)
!23 = !DILocation(line: 55, column: 28, scope: !16, inlinedAt: !17, atomGroup: 2, atomRank: 2)
!24 = !DILocation(line: 56, column: 18, scope: !16, inlinedAt: !17, atomGroup: 3, atomRank: 2)
!25 = !DILocation(line: 57, column: 11, scope: !16, inlinedAt: !17, atomGroup: 4, atomRank: 1)
!26 = !{!27, !27, i64 0}
!27 = !{!"float", !8, i64 0}
!28 = !DILocation(line: 5, column: 67, scope: !10, atomGroup: 1, atomRank: 1)
!29 = distinct !DISubprogram(name: "at", scope: !1, file: !1, line: 18, type: !11, scopeLine: 18, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!30 = !DILocation(line: 19, column: 11, scope: !29, atomGroup: 2, atomRank: 2)
!31 = !DILocation(line: 19, column: 9, scope: !29, atomGroup: 2, atomRank: 1)
!32 = !DILocation(line: 19, column: 25, scope: !29)
!33 = !{!34, !7, i64 8}
!34 = !{!"_ZTS7Picture", !35, i64 0, !7, i64 8, !7, i64 12}
!35 = !{!"p1 _ZTS5Pixel", !36, i64 0}
!36 = !{!"any pointer", !8, i64 0}
!37 = !DILocation(line: 19, column: 21, scope: !29, atomGroup: 3, atomRank: 1)
!38 = !DILocation(line: 19, column: 9, scope: !29, atomGroup: 1, atomRank: 2)
!39 = !DILocation(line: 20, column: 11, scope: !29, atomGroup: 5, atomRank: 2)
!40 = !DILocation(line: 20, column: 9, scope: !29, atomGroup: 5, atomRank: 1)
!41 = !DILocation(line: 20, column: 25, scope: !29)
!42 = !{!34, !7, i64 12}
!43 = !DILocation(line: 20, column: 21, scope: !29, atomGroup: 6, atomRank: 1)
!44 = !DILocation(line: 20, column: 9, scope: !29, atomGroup: 4, atomRank: 2)
!45 = !DILocation(line: 21, column: 12, scope: !29)
!46 = !{!34, !35, i64 0}
!47 = !DILocation(line: 21, column: 23, scope: !29)
!48 = !DILocation(line: 21, column: 21, scope: !29)
!49 = !DILocation(line: 21, column: 29, scope: !29)
!50 = !DILocation(line: 21, column: 12, scope: !29, atomGroup: 7, atomRank: 2)
!51 = !DILocation(line: 21, column: 5, scope: !29, atomGroup: 7, atomRank: 1)
!52 = distinct !DISubprogram(name: "luminance", scope: !1, file: !1, line: 28, type: !11, scopeLine: 28, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!53 = !DILocation(line: 29, column: 26, scope: !52)
!54 = !{!55, !27, i64 0}
!55 = !{!"_ZTS5Pixel", !27, i64 0, !27, i64 4, !27, i64 8}
!56 = !DILocation(line: 29, column: 48, scope: !52)
!57 = !{!55, !27, i64 4}
!58 = !DILocation(line: 29, column: 40, scope: !52)
!59 = !DILocation(line: 29, column: 30, scope: !52)
!60 = !DILocation(line: 29, column: 72, scope: !52)
!61 = !{!55, !27, i64 8}
!62 = !DILocation(line: 29, column: 54, scope: !52, atomGroup: 1, atomRank: 2)
!63 = !DILocation(line: 29, column: 3, scope: !52, atomGroup: 1, atomRank: 1)
!64 = !DISubprogram(name: "__spirv_BuiltInGlobalInvocationId", scope: !1, file: !1, line: 7, type: !11, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!65 = distinct !DISubprogram(linkageName: "_ZTSZ5edgesPf7PictureE5Edges", scope: !1, file: !1, type: !11, flags: DIFlagArtificial | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!66 = !DILocation(line: 25, column: 30, scope: !14, inlinedAt: !67, atomGroup: 1, atomRank: 3)
!67 = distinct !DILocation(line: 63, column: 13, scope: !68, inlinedAt: !69)
!68 = distinct !DISubprogram(name: "operator()", scope: !1, file: !1, line: 62, type: !11, scopeLine: 62, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!69 = distinct !DILocation(line: 5, column: 67, scope: !65)
!70 = !DILocation(line: 25, column: 30, scope: !14, inlinedAt: !67, atomGroup: 1, atomRank: 2)
!71 = !DILocation(line: 26, column: 27, scope: !20, inlinedAt: !72, atomGroup: 1, atomRank: 3)
!72 = distinct !DILocation(line: 63, column: 27, scope: !68, inlinedAt: !69)
!73 = !DILocation(line: 26, column: 27, scope: !20, inlinedAt: !72, atomGroup: 1, atomRank: 2)
!74 = !DILocation(line: 64, column: 38, scope: !68, inlinedAt: !69)
!75 = !DILocation(line: 64, column: 33, scope: !68, inlinedAt: !69)
!76 = !DILocation(line: 64, column: 20, scope: !68, inlinedAt: !69)
!77 = !DILocation(line: 64, column: 67, scope: !68, inlinedAt: !69)
!78 = !DILocation(line: 64, column: 62, scope: !68, inlinedAt: !69)
!79 = !DILocation(line: 64, column: 49, scope: !68, inlinedAt: !69)
!80 = !DILocation(line: 64, column: 47, scope: !68, inlinedAt: !69, atomGroup: 4, atomRank: 2)
!81 = !DILocation(line: 65, column: 39, scope: !68, inlinedAt: !69)
!82 = !DILocation(line: 65, column: 31, scope: !68, inlinedAt: !69)
!83 = !DILocation(line: 65, column: 18, scope: !68, inlinedAt: !69)
!84 = !DILocation(line: 65, column: 68, scope: !68, inlinedAt: !69)
!85 = !DILocation(line: 65, column: 60, scope: !68, inlinedAt: !69)
!86 = !DILocation(line: 65, column: 47, scope: !68, inlinedAt: !69)
!87 = !DILocation(line: 65, column: 45, scope: !68, inlinedAt: !69, atomGroup: 5, atomRank: 2)
!88 = !DILocation(line: 66, column: 52, scope: !68, inlinedAt: !69)
!89 = !DILocation(line: 66, column: 45, scope: !68, inlinedAt: !69, atomGroup: 6, atomRank: 2)
!90 = !DILocation(line: 66, column: 5, scope: !68, inlinedAt: !69)
!91 = !{!92, !93, i64 16}
!92 = !{!"_ZTSZ5edgesPf7PictureEUlvE_", !34, i64 0, !93, i64 16}
!93 = !{!"p1 float", !36, i64 0}
!94 = !DILocation(line: 66, column: 16, scope: !68, inlinedAt: !69)
!95 = !{!92, !7, i64 8}
!96 = !DILocation(line: 66, column: 11, scope: !68, inlinedAt: !69)
!97 = !DILocation(line: 66, column: 22, scope: !68, inlinedAt: !69)
!98 = !DILocation(line: 66, column: 27, scope: !68, inlinedAt: !69, atomGroup: 6, atomRank: 1)
!99 = !DILocation(line: 5, column: 67, scope: !65, atomGroup: 1, atomRank: 1)
!100 = distinct !DISubprogram(linkageName: "_ZTSZ8vignette7PictureE8Vignette", scope: !1, file: !1, type: !11, flags: DIFlagArtificial | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!101 = !DILocation(line: 25, column: 30, scope: !14, inlinedAt: !102, atomGroup: 1, atomRank: 3)
!102 = distinct !DILocation(line: 72, column: 21, scope: !103, inlinedAt: !104)
!103 = distinct !DISubprogram(name: "operator()", scope: !1, file: !1, line: 71, type: !11, scopeLine: 71, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!104 = distinct !DILocation(line: 5, column: 67, scope: !100)
!105 = !DILocation(line: 25, column: 30, scope: !14, inlinedAt: !102, atomGroup: 1, atomRank: 2)
!106 = !DILocation(line: 72, column: 21, scope: !103, inlinedAt: !104)
!107 = !DILocation(line: 72, column: 41, scope: !103, inlinedAt: !104)
!108 = !{!109, !7, i64 8}
!109 = !{!"_ZTSZ8vignette7PictureEUlvE_", !34, i64 0}
!110 = !DILocation(line: 72, column: 33, scope: !103, inlinedAt: !104)
!111 = !DILocation(line: 72, column: 31, scope: !103, inlinedAt: !104)
!112 = !DILocation(line: 72, column: 47, scope: !103, inlinedAt: !104, atomGroup: 2, atomRank: 2)
!113 = !DILocation(line: 26, column: 27, scope: !20, inlinedAt: !114, atomGroup: 1, atomRank: 3)
!114 = distinct !DILocation(line: 73, column: 21, scope: !103, inlinedAt: !104)
!115 = !DILocation(line: 26, column: 27, scope: !20, inlinedAt: !114, atomGroup: 1, atomRank: 2)
!116 = !DILocation(line: 73, column: 21, scope: !103, inlinedAt: !104)
!117 = !DILocation(line: 73, column: 38, scope: !103, inlinedAt: !104)
!118 = !{!109, !7, i64 12}
!119 = !DILocation(line: 73, column: 30, scope: !103, inlinedAt: !104)
!120 = !DILocation(line: 73, column: 28, scope: !103, inlinedAt: !104)
!121 = !DILocation(line: 73, column: 45, scope: !103, inlinedAt: !104, atomGroup: 3, atomRank: 2)
!122 = !DILocation(line: 74, column: 37, scope: !103, inlinedAt: !104)
!123 = !DILocation(line: 74, column: 33, scope: !103, inlinedAt: !104)
!124 = !DILocation(line: 74, column: 19, scope: !103, inlinedAt: !104, atomGroup: 4, atomRank: 2)
!125 = !DILocation(line: 25, column: 30, scope: !14, inlinedAt: !126, atomGroup: 1, atomRank: 3)
!126 = distinct !DILocation(line: 75, column: 31, scope: !103, inlinedAt: !104)
!127 = !DILocation(line: 25, column: 30, scope: !14, inlinedAt: !126, atomGroup: 1, atomRank: 2)
!128 = !DILocation(line: 26, column: 27, scope: !20, inlinedAt: !129, atomGroup: 1, atomRank: 3)
!129 = distinct !DILocation(line: 75, column: 41, scope: !103, inlinedAt: !104)
!130 = !DILocation(line: 26, column: 27, scope: !20, inlinedAt: !129, atomGroup: 1, atomRank: 2)
!131 = !DILocation(line: 75, column: 28, scope: !103, inlinedAt: !104, atomGroup: 5, atomRank: 2)
!132 = !DILocation(line: 76, column: 28, scope: !103, inlinedAt: !104)
!133 = !DILocation(line: 76, column: 20, scope: !103, inlinedAt: !104)
!134 = !DILocation(line: 76, column: 47, scope: !103, inlinedAt: !104)
!135 = !DILocation(line: 76, column: 39, scope: !103, inlinedAt: !104)
!136 = !DILocation(line: 76, column: 68, scope: !103, inlinedAt: !104)
!137 = !DILocation(line: 76, column: 60, scope: !103, inlinedAt: !104)
!138 = !DILocation(line: 76, column: 11, scope: !103, inlinedAt: !104, atomGroup: 6, atomRank: 1)
!139 = !DILocation(line: 5, column: 67, scope: !100, atomGroup: 1, atomRank: 1)
!140 = distinct !DISubprogram(name: "falloff", scope: !1, file: !1, line: 33, type: !11, scopeLine: 33, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!141 = !DILocation(line: 34, column: 31, scope: !140)
!142 = !DILocation(line: 34, column: 23, scope: !140)
!143 = !DILocation(line: 34, column: 15, scope: !140, atomGroup: 1, atomRank: 3)
!144 = !DILocation(line: 34, column: 10, scope: !140, atomGroup: 1, atomRank: 2)
!145 = !DILocation(line: 34, column: 3, scope: !140, atomGroup: 1, atomRank: 1)
!146 = distinct !DISubprogram(linkageName: "_ZTSZ8tone_map7PicturebE7ToneMap", scope: !1, file: !1, type: !11, flags: DIFlagArtificial | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!147 = !DILocation(line: 82, column: 5, scope: !148, inlinedAt: !149)
!148 = distinct !DISubprogram(name: "operator()", scope: !1, file: !1, line: 81, type: !11, scopeLine: 81, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!149 = distinct !DILocation(line: 5, column: 67, scope: !146)
!150 = !DILocation(line: 41, column: 8, scope: !151, inlinedAt: !152)
!151 = distinct !DISubprogram(name: "Reinhard", scope: !1, file: !1, line: 41, type: !11, scopeLine: 41, flags: DIFlagArtificial | DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!152 = distinct !DILocation(line: 82, column: 14, scope: !148, inlinedAt: !149)
!153 = !{!154, !154, i64 0}
!154 = !{!"vtable pointer", !9, i64 0}
!155 = !DILocation(line: 83, column: 5, scope: !148, inlinedAt: !149)
!156 = !DILocation(line: 45, column: 8, scope: !157, inlinedAt: !158)
!157 = distinct !DISubprogram(name: "Clip", scope: !1, file: !1, line: 45, type: !11, scopeLine: 45, flags: DIFlagArtificial | DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!158 = distinct !DILocation(line: 83, column: 10, scope: !148, inlinedAt: !149)
!159 = !DILocation(line: 25, column: 30, scope: !14, inlinedAt: !160, atomGroup: 1, atomRank: 3)
!160 = distinct !DILocation(line: 84, column: 31, scope: !148, inlinedAt: !149)
!161 = !DILocation(line: 25, column: 30, scope: !14, inlinedAt: !160, atomGroup: 1, atomRank: 2)
!162 = !DILocation(line: 26, column: 27, scope: !20, inlinedAt: !163, atomGroup: 1, atomRank: 3)
!163 = distinct !DILocation(line: 84, column: 41, scope: !148, inlinedAt: !149)
!164 = !DILocation(line: 26, column: 27, scope: !20, inlinedAt: !163, atomGroup: 1, atomRank: 2)
!165 = !DILocation(line: 84, column: 28, scope: !148, inlinedAt: !149, atomGroup: 2, atomRank: 2)
!166 = !DILocation(line: 85, column: 13, scope: !148, inlinedAt: !149)
!167 = !DILocation(line: 85, column: 17, scope: !148, inlinedAt: !149)
!168 = !DILocation(line: 85, column: 17, scope: !148, inlinedAt: !149, atomGroup: 3, atomRank: 3)
!169 = !{!170, !171, i64 16}
!170 = !{!"_ZTSZ8tone_map7PicturebEUlvE_", !34, i64 0, !171, i64 16}
!171 = !{!"bool", !8, i64 0}
!172 = !{i8 0, i8 2}
!173 = !DILocation(line: 85, column: 17, scope: !148, inlinedAt: !149, atomGroup: 3, atomRank: 2)
!174 = !DILocation(line: 85, column: 11, scope: !148, inlinedAt: !149, atomGroup: 4, atomRank: 1)
!175 = !{i64 0, i64 4, !26, i64 4, i64 4, !26, i64 8, i64 4, !26}
!176 = !DILocation(line: 85, column: 5, scope: !148, inlinedAt: !149)
!177 = !DILocation(line: 86, column: 3, scope: !148, inlinedAt: !149)
!178 = !DILocation(line: 5, column: 67, scope: !146, atomGroup: 1, atomRank: 1)
!179 = distinct !DISubprogram(name: "map", scope: !1, file: !1, line: 49, type: !11, scopeLine: 49, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!180 = !DILocation(line: 50, column: 29, scope: !179)
!181 = !DILocation(line: 50, column: 17, scope: !179)
!182 = !DILocation(line: 50, column: 17, scope: !179, atomGroup: 1, atomRank: 2)
!183 = !DILocation(line: 50, column: 10, scope: !179, atomGroup: 1, atomRank: 1)
!184 = !DILocation(line: 50, column: 10, scope: !179)
!185 = !DILocation(line: 50, column: 53, scope: !179)
!186 = !DILocation(line: 50, column: 41, scope: !179)
!187 = !DILocation(line: 50, column: 41, scope: !179, atomGroup: 1, atomRank: 2)
!188 = !DILocation(line: 50, column: 79, scope: !179)
!189 = !DILocation(line: 50, column: 67, scope: !179)
!190 = !DILocation(line: 50, column: 67, scope: !179, atomGroup: 1, atomRank: 2)
!191 = !DILocation(line: 50, column: 3, scope: !179, atomGroup: 1, atomRank: 1)
!192 = distinct !DISubprogram(name: "apply", scope: !1, file: !1, line: 42, type: !11, scopeLine: 42, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!193 = !DILocation(line: 42, column: 66, scope: !192)
!194 = !DILocation(line: 42, column: 58, scope: !192, atomGroup: 1, atomRank: 2)
!195 = !DILocation(line: 42, column: 45, scope: !192, atomGroup: 1, atomRank: 1)
!196 = distinct !DISubprogram(name: "apply", scope: !1, file: !1, line: 46, type: !11, scopeLine: 46, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!197 = !DILocation(line: 46, column: 58, scope: !196, atomGroup: 2, atomRank: 2)
!198 = !DILocation(line: 46, column: 52, scope: !196, atomGroup: 2, atomRank: 1)
!199 = !DILocation(line: 46, column: 45, scope: !196, atomGroup: 1, atomRank: 1)
