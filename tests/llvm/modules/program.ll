; Work for the passes that look across functions.
@one = internal unnamed_addr constant i32 1
@same = internal unnamed_addr constant i32 1
@handler = internal global i32 (i32)* @square
@shown = global i32 0

declare void @unused()
declare void @keep(i32*)
declare i32 @personality(...)

define internal i32 @square(i32 %x) {
  %a = mul i32 %x, %x
  %b = add i32 %a, 1
  ret i32 %b
}

define internal i32 @twin(i32 %x) {
  %a = mul i32 %x, %x
  %b = add i32 %a, 1
  ret i32 %b
}

define internal i32 @read(i32* %p) {
  %v = load i32, i32* %p
  ret i32 %v
}

define internal i32 @forced(i32 %x) alwaysinline {
  %slot = alloca i32
  call void @keep(i32* %slot)
  %r = call i32 @inner(i32 %x)
  ret i32 %r
}

define internal i32 @inner(i32 %x) alwaysinline {
  %r = add i32 %x, 3
  ret i32 %r
}

define i32 @exported(i32 %x) {
  %r = call i32 @forced(i32 %x)
  ret i32 %r
}

define i32 @main() personality i32 (...)* @personality {
entry:
  call void @keep(i32* @one)
  call void @keep(i32* @same)
  %callee = load i32 (i32)*, i32 (i32)** @handler
  %a = call i32 %callee(i32 2)
  %b = call i32 @read(i32* @shown)
  %c = invoke i32 @twin(i32 5) to label %fine unwind label %failed
fine:
  %d = add i32 %a, %b
  %e = add i32 %c, %d
  ret i32 %e
failed:
  %caught = landingpad { i8*, i32 } cleanup
  resume { i8*, i32 } %caught
}
