package main

import ll "tinygo.org/x/go-llvm"

type engine struct {
	functions, passes ll.PassManager
}

func newEngine(mod ll.Module, machine ll.TargetMachine, level int) *engine {
	threshold := uint(75 * level)
	builder := ll.NewPassManagerBuilder()
	defer builder.Dispose()
	builder.SetOptLevel(level)
	builder.UseInlinerWithThreshold(threshold)
	e := &engine{ll.NewFunctionPassManagerForModule(mod), ll.NewPassManager()}
	machine.AddAnalysisPasses(e.passes)
	e.functions.AddPromoteMemoryToRegisterPass() // first
	builder.Populate(e.passes)
	e.passes.AddGlobalDCEPass()
	return e
}

func (e *engine) optimize(mod ll.Module) bool {
	for fn := mod.FirstFunction(); !fn.IsNil(); fn = ll.NextFunction(fn) {
		e.functions.RunFunc(fn)
	}
	return e.passes.Run(mod)
}
