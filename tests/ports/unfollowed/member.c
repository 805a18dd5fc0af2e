#include <llvm-c/Core.h>
#include <llvm-c/Initialization.h>
#include <llvm-c/Transforms/PassManagerBuilder.h>
#include <llvm-c/Transforms/Scalar.h>

struct jit {
    LLVMPassManagerRef functions;
};

static void set_up(struct jit *jit, LLVMModuleRef module, int level) {
    LLVMPassRegistryRef registry = LLVMGetGlobalPassRegistry();
    LLVMInitializeCore(registry);
    LLVMInitializeScalarOpts(registry);

    LLVMPassManagerBuilderRef builder = LLVMPassManagerBuilderCreate();
    LLVMPassManagerBuilderSetOptLevel(builder, level);
    jit->functions = LLVMCreateFunctionPassManagerForModule(module);
    LLVMPassManagerBuilderPopulateFunctionPassManager(builder, jit->functions);
    LLVMPassManagerBuilderDispose(builder);
    LLVMAddSCCPPass(jit->functions);
    LLVMInitializeFunctionPassManager(jit->functions);
}

void optimize(LLVMModuleRef module, int level) {
    struct jit jit;
    set_up(&jit, module, level);
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
        LLVMRunFunctionPassManager(jit.functions, f);
    LLVMFinalizeFunctionPassManager(jit.functions);
    LLVMDisposePassManager(jit.functions);
}
