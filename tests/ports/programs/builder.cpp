#include "llvm-c/Core.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/IPO/PassManagerBuilder.h"

using namespace llvm;

extern "C" void optimize(LLVMModuleRef module, int level) {
    PassManagerBuilder Builder;
    Builder.OptLevel = level;
    Builder.DisableUnrollLoops = true;
    Builder.LoopVectorize = level > 1;
    legacy::PassManager PM;
    Builder.populateModulePassManager(PM);
    PM.run(*unwrap(module));
}
