package main

import "tinygo.org/x/go-llvm"

func optimize(mod llvm.Module, level int) {
	// Run a few passes.
	pm := llvm.NewPassManager()
	defer pm.Dispose()
	pm.AddPromoteMemoryToRegisterPass()
	if level > 0 {
		pm.AddGVNPass()
	}
	pm.AddCFGSimplificationPass()
	pm.Run(mod)
}

func build(mod llvm.Module, level int) {
	builder := llvm.NewPassManagerBuilder()
	defer builder.Dispose()
	builder.SetOptLevel(level)
	pm := llvm.NewPassManager()
	defer pm.Dispose()
	builder.Populate(pm)
	pm.Run(mod)
}
