// Tensors to bufferize: a constant, a named and an elementwise operation, and a function boundary.
func.func @layer(%x: tensor<2x2xf32>, %bias: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %weights = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %y = linalg.matmul ins(%x, %weights : tensor<2x2xf32>, tensor<2x2xf32>)
                     outs(%bias : tensor<2x2xf32>) -> tensor<2x2xf32>
  %z = arith.addf %y, %y : tensor<2x2xf32>
  return %z : tensor<2x2xf32>
}

func.func @corner(%x: tensor<2x2xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %y = func.call @layer(%x, %x) : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %e = tensor.extract %y[%c0, %c0] : tensor<2x2xf32>
  return %e : f32
}
