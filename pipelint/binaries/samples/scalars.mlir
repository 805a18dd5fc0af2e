// Constants to fold, values to share, a call to inline, dead code, and a module inside the top one.
func.func private @twice(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}

func.func private @unused() {
  return
}

func.func @choose(%c: i1, %x: i32, %y: f32) -> (i32, f32) {
  %one = arith.constant 1 : i32
  %two = arith.addi %one, %one : i32
  %a = arith.muli %x, %two : i32
  %b = arith.muli %x, %two : i32
  %dead = arith.subi %a, %b : i32
  %root = math.sqrt %y : f32
  cf.cond_br %c, ^left, ^join(%a : i32)
^left:
  %d = func.call @twice(%b) : (i32) -> i32
  cf.br ^join(%d : i32)
^join(%r: i32):
  return %r, %root : i32, f32
}

module @inner {
  func.func @sum(%x: i32) -> i32 {
    %zero = arith.constant 0 : i32
    %a = arith.addi %x, %zero : i32
    %b = arith.addi %x, %zero : i32
    %c = arith.muli %a, %b : i32
    return %c : i32
  }
}
