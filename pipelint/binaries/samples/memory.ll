; Calls, loads, stores and copies, so that a pass which can ask for alias analysis does.
; Typed pointers are the one spelling that every release reads.
@g = internal global i32 0

define internal i32 @callee(i32* %p, i32* noalias %q) {
  %v = load i32, i32* %p
  store i32 %v, i32* %q
  ret i32 %v
}

define internal i32 @forced(i32* noalias %p) alwaysinline {
  %v = load i32, i32* %p
  ret i32 %v
}

define i32 @f(i32* %a, i32* %b, i32 %n, i1 %c) {
entry:
  %slot = alloca i32
  store i32 %n, i32* %slot
  br i1 %c, label %then, label %else
then:
  store i32 1, i32* %a
  br label %join
else:
  store i32 2, i32* %a
  br label %join
join:
  br label %loop
loop:
  %i = phi i64 [ 0, %join ], [ %next, %loop ]
  %from = getelementptr inbounds i32, i32* %a, i64 %i
  %to = getelementptr inbounds i32, i32* %b, i64 %i
  %v = load i32, i32* %from
  %w = load i32, i32* @g
  %sum = add i32 %v, %w
  store i32 %sum, i32* %to
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 1000
  br i1 %more, label %loop, label %exit
exit:
  %x = call i32 @callee(i32* %slot, i32* %b)
  %y = call i32 @forced(i32* %a)
  store i32 %y, i32* @g
  ret i32 %x
}
