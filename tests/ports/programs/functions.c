#include <llvm-c/Core.h>
#include <llvm-c/Transforms/Scalar.h>

void optimize(LLVMModuleRef module, int level)
{
	LLVMPassManagerRef fpm = LLVMCreateFunctionPassManagerForModule(module);
	LLVMAddScalarReplAggregatesPass(fpm);
	LLVMAddReassociatePass(fpm);
	LLVMInitializeFunctionPassManager(fpm);
	for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
		LLVMRunFunctionPassManager(fpm, f);
	LLVMFinalizeFunctionPassManager(fpm);
	LLVMDisposePassManager(fpm);
}
