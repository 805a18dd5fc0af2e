#include "llvm-c/Transforms/IPO.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/InitializePasses.h"
#include "llvm/Pass.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Transforms/IPO.h"
#include "llvm/Transforms/IPO/PassManagerBuilder.h"
#include "llvm/Transforms/Scalar.h"
#include "llvm/Transforms/Utils.h"

using namespace llvm;

struct Size : FunctionPass {
  static char ID;
  Size() : FunctionPass(ID) {}
  bool runOnFunction(Function &F) override {
    outs() << "; " << F.getName() << " " << F.getInstructionCount() << "\n";
    outs().flush();
    return false;
  }
};
char Size::ID = 0;

class Backend {
  legacy::PassManager Passes;

public:
  explicit Backend(int Level) {
    PassRegistry &Registry = *PassRegistry::getPassRegistry();
    initializeCore(Registry);
    initializeCoroutines(Registry);
    initializeSCCPLegacyPassPass(Registry);

    Passes.add(new Size());
    Passes.add(createPromoteMemoryToRegisterPass());
    Passes.add(createAggressiveDCEPass()); // before the second count
    Passes.add(createDeadCodeEliminationPass());
    Passes.add(new Size());
    if (Level > 0)
      Passes.add(createInternalizePass([](const GlobalValue &GV) { return GV.getName() == "left_alone"; }));
    LLVMAddGlobalDCEPass(wrap(&Passes));
    PassManagerBuilder Builder;
    Builder.OptLevel = 0;
    Builder.Inliner = createFunctionInliningPass();
    Builder.populateModulePassManager(Passes);
  }
  void run(Module &M) { Passes.run(M); }
};

extern "C" void optimize(LLVMModuleRef M, int Level) { Backend(Level).run(*unwrap(M)); }
