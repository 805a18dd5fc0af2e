; Work for the function passes that the prober's samples leave idle.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @use(i32)
declare double @sqrt(double)
declare void @llvm.assume(i1)
declare i64 @llvm.expect.i64(i64, i64)
declare i1 @llvm.is.constant.i32(i32)
declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i1)

define i32 @aligned(i32* %p) {
  call void @llvm.assume(i1 true) [ "align"(i32* %p, i64 32) ]
  %v = load i32, i32* %p, align 4
  ret i32 %v
}

define i16 @narrow(i16 %a, i16 %b) {
  %x = zext i16 %a to i32
  %y = zext i16 %b to i32
  %high = or i32 %y, 65536
  %sum = add i32 %x, %high
  %r = trunc i32 %sum to i16
  ret i16 %r
}

define i32 @expected(i64 %x, i32 %y) {
entry:
  %likely = call i64 @llvm.expect.i64(i64 %x, i64 1)
  %taken = icmp eq i64 %likely, 1
  br i1 %taken, label %yes, label %no
yes:
  %fixed = call i1 @llvm.is.constant.i32(i32 %y)
  %r = zext i1 %fixed to i32
  ret i32 %r
no:
  ret i32 2
}

define i32 @threaded(i32 %x, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  call void @use(i32 1)
  br label %join
right:
  call void @use(i32 2)
  br label %join
join:
  %way = phi i1 [ true, %left ], [ false, %right ]
  br i1 %way, label %test, label %out
test:
  %small = icmp ult i32 %x, 10
  br i1 %small, label %again, label %out
again:
  %known = icmp ult i32 %x, 20
  %r = zext i1 %known to i32
  ret i32 %r
out:
  ret i32 0
}

define i32 @table(i32 %x) {
entry:
  switch i32 %x, label %done [ i32 0, label %a
                               i32 1, label %b
                               i32 2, label %c ]
a:
  br label %done
b:
  br label %done
c:
  br label %done
done:
  %r = phi i32 [ 7, %a ], [ 3, %b ], [ 11, %c ], [ 0, %entry ]
  ret i32 %r
}

define void @diamond(i32* %p, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %l = getelementptr i32, i32* %p, i64 1
  store i32 1, i32* %l
  br label %join
right:
  %r = getelementptr i32, i32* %p, i64 1
  store i32 2, i32* %r
  br label %join
join:
  ret void
}

define void @copied(i8* noalias %to, i8* noalias %from) {
  %buffer = alloca i8, i64 64
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %buffer, i8* %from, i64 64, i1 false)
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %to, i8* %buffer, i64 64, i1 false)
  ret void
}

define double @root(double %x, i32* %counter) {
  %old = atomicrmw add i32* %counter, i32 1 seq_cst
  %r = call double @sqrt(double %x)
  ret double %r
}

define <2 x i32> @vector(<2 x i32> %a, <2 x i32> %b) {
  %r = add <2 x i32> %a, %b
  ret <2 x i32> %r
}

define void @pair(double* noalias %to, double* noalias %from) {
  %from1 = getelementptr inbounds double, double* %from, i64 1
  %to1 = getelementptr inbounds double, double* %to, i64 1
  %a = load double, double* %from
  %b = load double, double* %from1
  %x = fmul double %a, %a
  %y = fmul double %b, %b
  store double %x, double* %to
  store double %y, double* %to1
  ret void
}

define void @located() !dbg !3 {
  call void @use(i32 1), !dbg !4
  call void @use(i32 2), !dbg !4
  ret void
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "a.c", directory: "")
!3 = distinct !DISubprogram(name: "located", file: !2, type: !DISubroutineType(types: !{}), unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 1, scope: !3)
