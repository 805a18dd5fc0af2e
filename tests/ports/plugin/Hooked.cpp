#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Pass.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Transforms/IPO/PassManagerBuilder.h"
#include "llvm/Transforms/Utils.h"

using namespace llvm;

namespace {
struct Last : ModulePass {
  static char ID;
  unsigned Level;
  explicit Last(unsigned Level) : ModulePass(ID), Level(Level) {}
  bool runOnModule(Module &) override {
    errs() << "last at " << Level << "\n";
    return false;
  }
};

struct Once : ModulePass {
  static char ID;
  Once() : ModulePass(ID) {}
  bool runOnModule(Module &) override {
    errs() << "once\n";
    return false;
  }
};

void addLast(const PassManagerBuilder &Builder, legacy::PassManagerBase &PM) {
  PM.add(createPromoteMemoryToRegisterPass()); // for the pass below
  PM.add(new Last(Builder.OptLevel));
}

RegisterStandardPasses AtTheEnd(PassManagerBuilder::EP_OptimizerLast, addLast);
RegisterStandardPasses Unoptimized(PassManagerBuilder::EP_EnabledOnOptLevel0, addLast);
} // namespace

char Last::ID = 0;
char Once::ID = 0;

static Once *Made = nullptr;
static RegisterStandardPasses Early(PassManagerBuilder::EP_ModuleOptimizerEarly,
                                    [](const PassManagerBuilder &, legacy::PassManagerBase &PM) {
                                      if (!Made)
                                        PM.add(Made = new Once());
                                    });
