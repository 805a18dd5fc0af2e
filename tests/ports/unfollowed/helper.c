#include <llvm-c/Core.h>
#include <llvm-c/Transforms/IPO.h>
#include <llvm-c/Transforms/Scalar.h>
#include <llvm-c/Transforms/Utils.h>

#define TIDY(pm) LLVMAddCFGSimplificationPass(pm)

static void (*const steps[])(LLVMPassManagerRef) = {LLVMAddEarlyCSEPass, LLVMAddSCCPPass};

static LLVMPassManagerRef make_passes(int level) {
  LLVMPassManagerRef pm = LLVMCreatePassManager();
  LLVMAddBasicAliasAnalysisPass(pm);
  LLVMAddPromoteMemoryToRegisterPass(pm); /* first, so that there are values */
  for (int i = 0; i <= level; i++)
    steps[i](pm);
  if (level)
    LLVMAddGlobalDCEPass(pm);
  else
    TIDY(pm);
  return pm;
}

void optimize(LLVMModuleRef module, int level) {
  LLVMPassManagerRef pm = make_passes(level);
  while (LLVMRunPassManager(pm, module))
    ;
  LLVMDisposePassManager(pm);
}
