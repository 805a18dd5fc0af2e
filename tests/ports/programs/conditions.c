#include <llvm-c/Core.h>
#include <llvm-c/Transforms/IPO.h>
#include <llvm-c/Transforms/Scalar.h>
#include <llvm-c/Transforms/Utils.h>

void optimize(LLVMModuleRef module, int level) {
  LLVMPassManagerRef pm = LLVMCreatePassManager();
  LLVMAddPromoteMemoryToRegisterPass(pm); // before all else
  LLVMAddEarlyCSEPass(pm);
  if (level > 0)
    LLVMAddGVNPass(pm);
  else {
    LLVMAddCFGSimplificationPass(pm);
  }
  LLVMAddGlobalDCEPass(pm);
  LLVMRunPassManager(pm, module);
  LLVMDisposePassManager(pm);
}
