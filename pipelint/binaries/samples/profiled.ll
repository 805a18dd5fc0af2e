; A loop adaptor computes block frequencies and branch probabilities only for a function with a profile.
define void @f(i1 %c) !prof !0 {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

!0 = !{!"function_entry_count", i64 100}
