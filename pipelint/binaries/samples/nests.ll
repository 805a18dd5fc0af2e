; Loops that loop passes change: a pass gives away that it drops MemorySSA only when it changes something.
@grid = global [100 x [100 x i32]] zeroinitializer
declare void @use(i32)

define void @frozen(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, 1
  %fixed = freeze i32 %next
  call void @use(i32 %fixed)
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @short() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @unrolled() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %second = add nsw i32 %i, 1
  call void @use(i32 %second)
  %next = add nsw i32 %i, 2
  %more = icmp slt i32 %next, 500
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @columns() {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %cell = getelementptr inbounds [100 x [100 x i32]], [100 x [100 x i32]]* @grid, i64 0, i64 %j, i64 %i
  %v = load i32, i32* %cell
  %w = add nsw i32 %v, 1
  store i32 %w, i32* %cell
  %j.next = add nuw nsw i64 %j, 1
  %j.done = icmp eq i64 %j.next, 100
  br i1 %j.done, label %latch, label %inner
latch:
  %i.next = add nuw nsw i64 %i, 1
  %i.done = icmp eq i64 %i.next, 100
  br i1 %i.done, label %exit, label %outer
exit:
  ret void
}

define void @rows(i32* noalias %sums, i32* noalias %values) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %sum = phi i32 [ 0, %outer ], [ %total, %inner ]
  %from = getelementptr inbounds i32, i32* %values, i32 %j
  %v = load i32, i32* %from
  %total = add i32 %sum, %v
  %j.next = add nuw i32 %j, 1
  %j.done = icmp eq i32 %j.next, 64
  br i1 %j.done, label %latch, label %inner
latch:
  %result = phi i32 [ %total, %inner ]
  %to = getelementptr inbounds i32, i32* %sums, i32 %i
  store i32 %result, i32* %to
  %i.next = add nuw i32 %i, 1
  %i.done = icmp eq i32 %i.next, 64
  br i1 %i.done, label %exit, label %outer, !llvm.loop !0
exit:
  ret void
}

define void @flat(i32* %a) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %row = mul nuw nsw i32 %i, 20
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %index = add nuw nsw i32 %j, %row
  %cell = getelementptr inbounds i32, i32* %a, i32 %index
  store i32 0, i32* %cell
  %j.next = add nuw nsw i32 %j, 1
  %j.more = icmp ult i32 %j.next, 20
  br i1 %j.more, label %inner, label %latch
latch:
  %i.next = add nuw nsw i32 %i, 1
  %i.more = icmp ult i32 %i.next, 10
  br i1 %i.more, label %outer, label %exit
exit:
  ret void
}

define void @halves(i64 %n, i64* %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %cell = getelementptr inbounds i64, i64* %a, i64 %i
  %early = icmp slt i64 %i, 10
  br i1 %early, label %first, label %second
first:
  store i64 1, i64* %cell
  br label %latch
second:
  store i64 2, i64* %cell
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp sgt i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @overlapping(i32* %a, i32* %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds i32, i32* %a, i64 %i
  store i32 7, i32* %cell
  %v = load i32, i32* %b
  %w = add nsw i32 %v, 1
  store i32 %w, i32* %b
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll_and_jam.count", i32 2}
