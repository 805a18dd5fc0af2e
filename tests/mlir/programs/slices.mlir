// A slice that is filled and put back, in a function that must leave its argument as it was.
func.func @patch(%t: tensor<6xf32>, %value: f32) -> tensor<6xf32> {
  %part = tensor.extract_slice %t[1] [2] [1] : tensor<6xf32> to tensor<2xf32>
  %filled = linalg.fill ins(%value : f32) outs(%part : tensor<2xf32>) -> tensor<2xf32>
  %whole = tensor.insert_slice %filled into %t[3] [2] [1] : tensor<2xf32> into tensor<6xf32>
  return %whole : tensor<6xf32>
}

func.func @main() {
  %c3 = arith.constant 3 : index
  %nine = arith.constant 9.0 : f32
  %counted = tensor.generate {
  ^bb0(%i: index):
    %n = arith.index_cast %i : index to i32
    %x = arith.sitofp %n : i32 to f32
    tensor.yield %x : f32
  } : tensor<6xf32>
  %patched = func.call @patch(%counted, %nine) : (tensor<6xf32>, f32) -> tensor<6xf32>
  %new = tensor.extract %patched[%c3] : tensor<6xf32>
  %old = tensor.extract %counted[%c3] : tensor<6xf32>
  vector.print %new : f32
  vector.print %old : f32
  return
}
