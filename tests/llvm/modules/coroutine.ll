; A coroutine that is ready to be split, and a caller that resumes it.
declare token @llvm.coro.id(i32, i8*, i8*, i8*)
declare i32 @llvm.coro.size.i32()
declare i8* @llvm.coro.begin(token, i8*)
declare i8 @llvm.coro.suspend(token, i1)
declare i8* @llvm.coro.free(token, i8*)
declare i1 @llvm.coro.end(i8*, i1)
declare void @llvm.coro.resume(i8*)
declare i8* @malloc(i32)
declare void @free(i8*)
declare void @use(i32)

define i8* @counter(i32 %n) "coroutine.presplit"="1" {
entry:
  %id = call token @llvm.coro.id(i32 0, i8* null, i8* null, i8* null)
  %size = call i32 @llvm.coro.size.i32()
  %memory = call i8* @malloc(i32 %size)
  %handle = call i8* @llvm.coro.begin(token %id, i8* %memory)
  %way = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %way, label %out [ i8 0, label %resumed
                               i8 1, label %cleanup ]
resumed:
  call void @use(i32 %n)
  br label %cleanup
cleanup:
  %freed = call i8* @llvm.coro.free(token %id, i8* %handle)
  call void @free(i8* %freed)
  br label %out
out:
  %ended = call i1 @llvm.coro.end(i8* %handle, i1 false)
  ret i8* %handle
}

define void @caller() {
  %handle = call i8* @counter(i32 4)
  call void @llvm.coro.resume(i8* %handle)
  ret void
}

; And one that has been split and inlined already.
declare i8* @llvm.coro.subfn.addr(i8*, i8)
declare fastcc void @part(i8*)
@parts = internal constant [2 x void (i8*)*] [void (i8*)* @part, void (i8*)* @part]

define void @inlined() {
  %id = call token @llvm.coro.id(i32 0, i8* null, i8* bitcast (void ()* @caller to i8*), i8* bitcast ([2 x void (i8*)*]* @parts to i8*))
  %handle = call i8* @llvm.coro.begin(token %id, i8* null)
  %address = call i8* @llvm.coro.subfn.addr(i8* %handle, i8 0)
  %resume = bitcast i8* %address to void (i8*)*
  call fastcc void %resume(i8* %handle)
  ret void
}
