// A result that starts from an empty tensor.
func.func @main() {
  %c2 = arith.constant 2 : index
  %x = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %room = tensor.empty() : tensor<3xf32>
  %squares = linalg.generic {
    indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]
  } ins(%x : tensor<3xf32>) outs(%room : tensor<3xf32>) {
  ^bb0(%a: f32, %unused: f32):
    %square = arith.mulf %a, %a : f32
    linalg.yield %square : f32
  } -> tensor<3xf32>
  %last = tensor.extract %squares[%c2] : tensor<3xf32>
  vector.print %last : f32
  return
}
