// Loops of affine, scf and linalg over buffers, each with something to hoist, fuse or lower.
func.func @scale(%in: memref<16x16xf32>, %out: memref<16x16xf32>, %k: f32) {
  %tmp = memref.alloc() : memref<16x16xf32>
  affine.for %i = 0 to 16 {
    affine.for %j = 0 to 16 {
      %square = arith.mulf %k, %k : f32
      %x = affine.load %in[%i, %j] : memref<16x16xf32>
      %y = arith.mulf %x, %square : f32
      affine.store %y, %tmp[%i, %j] : memref<16x16xf32>
    }
  }
  affine.for %i = 0 to 16 {
    affine.for %j = 0 to 16 {
      %x = affine.load %tmp[%i, %j] : memref<16x16xf32>
      affine.store %x, %out[%i, %j] : memref<16x16xf32>
    }
  }
  return
}

func.func @total(%in: memref<?xf32>, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %zero) -> f32 {
    %x = memref.load %in[%i] : memref<?xf32>
    %next = arith.addf %so_far, %x : f32
    scf.yield %next : f32
  }
  return %sum : f32
}

func.func @product(%a: memref<4x8xf32>, %b: memref<8x4xf32>, %c: memref<4x4xf32>) {
  linalg.matmul ins(%a, %b : memref<4x8xf32>, memref<8x4xf32>) outs(%c : memref<4x4xf32>)
  return
}
