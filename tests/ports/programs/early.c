#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassManagerBuilder.h>

void optimize(LLVMModuleRef module, int level) {
    LLVMPassManagerBuilderRef builder = LLVMPassManagerBuilderCreate();
    LLVMPassManagerBuilderSetOptLevel(builder, 2);
    LLVMPassManagerRef fpm = LLVMCreateFunctionPassManagerForModule(module);
    LLVMPassManagerBuilderPopulateFunctionPassManager(builder, fpm);
    LLVMInitializeFunctionPassManager(fpm);
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
        LLVMRunFunctionPassManager(fpm, f);
    }
    LLVMDisposePassManager(fpm);
    LLVMPassManagerBuilderDispose(builder);
}
