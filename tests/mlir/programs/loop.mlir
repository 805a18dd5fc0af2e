// A tensor that a loop carries and a branch chooses. Its first value is still read at the end.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %start = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %sums = scf.for %i = %c1 to %c4 step %c1 iter_args(%t = %start) -> tensor<4xi32> {
    %before = arith.subi %i, %c1 : index
    %a = tensor.extract %t[%before] : tensor<4xi32>
    %b = tensor.extract %t[%i] : tensor<4xi32>
    %sum = arith.addi %a, %b : i32
    %next = tensor.insert %sum into %t[%i] : tensor<4xi32>
    scf.yield %next : tensor<4xi32>
  }
  scf.for %i = %c0 to %c4 step %c1 {
    %is_second = arith.cmpi eq, %i, %c1 : index
    %chosen = scf.if %is_second -> tensor<4xi32> {
      scf.yield %start : tensor<4xi32>
    } else {
      scf.yield %sums : tensor<4xi32>
    }
    %x = tensor.extract %chosen[%i] : tensor<4xi32>
    vector.print %x : i32
  }
  return
}
