define void @spin(i1 %a, i1 %b) noinline optnone {
entry:
  br i1 %a, label %loop, label %side
side:
  call void @spin(i1 %b, i1 %a)
  br label %loop
loop:
  br i1 %b, label %loop, label %done
done:
  ret void
}

define void @plain() {
  ret void
}
