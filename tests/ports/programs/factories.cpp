#include "llvm-c/Core.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Pass.h"
#include "llvm/Transforms/Scalar.h"
#include "llvm/Transforms/Utils.h"

/*
 * Runs on each function by itself.
 */
extern "C" void optimize(LLVMModuleRef module, int level) {
  llvm::legacy::FunctionPassManager FPM(llvm::unwrap(module));
  FPM.add(llvm::createPromoteMemoryToRegisterPass());
  if (level > 0)
    FPM.add(llvm::createAggressiveDCEPass());
  FPM.add(llvm::createSCCPPass());
  FPM.doInitialization();
  for (llvm::Function &F : *llvm::unwrap(module))
    FPM.run(F);
  FPM.doFinalization();
}
