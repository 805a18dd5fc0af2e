// A product of constants through a call, and a value that is read after it has been used as an output.
func.func @layer(%x: tensor<2x3xf32>, %w: tensor<3x2xf32>) -> tensor<2x2xf32> {
  %bias = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %y = linalg.matmul ins(%x, %w : tensor<2x3xf32>, tensor<3x2xf32>) outs(%bias : tensor<2x2xf32>) -> tensor<2x2xf32>
  %z = arith.subf %y, %bias : tensor<2x2xf32>
  return %z : tensor<2x2xf32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %w = arith.constant dense<[[1.0, 0.5], [2.0, 0.25], [3.0, 2.0]]> : tensor<3x2xf32>
  %y = func.call @layer(%x, %w) : (tensor<2x3xf32>, tensor<3x2xf32>) -> tensor<2x2xf32>
  %first = tensor.extract %y[%c0, %c0] : tensor<2x2xf32>
  %last = tensor.extract %y[%c1, %c1] : tensor<2x2xf32>
  vector.print %first : f32
  vector.print %last : f32
  return
}
