; Code as a front end leaves it, with work for the common passes, so that their order shows in the output.
@total = global i32 0
@limit = internal global i32 4
@unused = internal global i32 7
declare void @use(i32)

define internal i32 @twice(i32 %x, i32 %ignored) {
  %slot = alloca i32
  store i32 %x, i32* %slot
  %v = load i32, i32* %slot
  %r = mul i32 %v, 2
  ret i32 %r
}

define internal void @uncalled() {
  ret void
}

define i32 @countdown(i32 %n) {
entry:
  switch i32 %n, label %again [ i32 0, label %done
                                i32 1, label %done ]
again:
  %less = sub i32 %n, 2
  %r = call i32 @countdown(i32 %less)
  ret i32 %r
done:
  ret i32 %n
}

define i32 @sum(i32 %a, i32 %b, i1 %loud) {
entry:
  %i = alloca i32
  %pair = alloca [2 x i32]
  %first = getelementptr [2 x i32], [2 x i32]* %pair, i32 0, i32 1
  store i32 %a, i32* %first
  store i32 0, i32* %i
  store i32 1, i32* @total
  store i32 2, i32* @total
  %dead = xor i32 %a, %b
  %known = icmp slt i32 1, 2
  br i1 %known, label %test, label %never
never:
  call void @use(i32 0)
  br label %test
test:
  %index = load i32, i32* %i
  %bound = load i32, i32* @limit
  %more = icmp slt i32 %index, %bound
  br i1 %more, label %body, label %exit
body:
  %fixed = add i32 %a, %b
  %same = add i32 %b, %a
  %plain = add i32 %same, 0
  %doubled = call i32 @twice(i32 %index, i32 %plain)
  br i1 %loud, label %tell, label %step
tell:
  call void @use(i32 %fixed)
  br label %step
step:
  %old = load i32, i32* @total
  %new = add i32 %old, %doubled
  store i32 %new, i32* @total
  %next = add nsw i32 %index, 1
  store i32 %next, i32* %i
  br label %test
exit:
  %result = load i32, i32* %first
  ret i32 %result
}
