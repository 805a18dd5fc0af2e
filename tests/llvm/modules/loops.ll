; Loops to delete, turn into a memset, reroll, peel, jam and vectorize.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @use(i32)

define void @idle() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @cleared(i32* %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, i32* %p, i64 %i
  store i32 0, i32* %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @unrolled() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i) nounwind
  %second = add nsw i32 %i, 1
  call void @use(i32 %second) nounwind
  %third = add nsw i32 %i, 2
  call void @use(i32 %third) nounwind
  %next = add nsw i32 %i, 3
  %more = icmp slt i32 %next, 1500
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @peeled(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %first = phi i32 [ 1, %entry ], [ 0, %loop ]
  call void @use(i32 %first)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @nested(i32* noalias %to, i32* noalias %from) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %sum = phi i32 [ 0, %outer ], [ %added, %inner ]
  %at = getelementptr inbounds i32, i32* %from, i64 %j
  %v = load i32, i32* %at
  %added = add i32 %sum, %v
  %j.next = add nuw nsw i64 %j, 1
  %j.more = icmp ne i64 %j.next, 1000
  br i1 %j.more, label %inner, label %latch
latch:
  %out = getelementptr inbounds i32, i32* %to, i64 %i
  store i32 %added, i32* %out
  %i.next = add nuw nsw i64 %i, 1
  %i.more = icmp ne i64 %i.next, 1000
  br i1 %i.more, label %outer, label %exit, !llvm.loop !0
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll_and_jam.count", i32 2}
