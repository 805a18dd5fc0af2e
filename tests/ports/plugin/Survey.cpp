#define DEBUG_TYPE "deepest"
#include "Survey.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Utils.h"

using namespace llvm;
using namespace survey;

static cl::opt<bool> Loud("survey-loud");

char Deepest::ID = 0;

Deepest::Deepest() : FunctionPass(ID), Depth(0) {}

void Deepest::getAnalysisUsage(AnalysisUsage &AU) const {
  AU.addRequiredID(LoopSimplifyID);
  AU.addRequired<LoopInfoWrapperPass>();
}

bool Deepest::runOnFunction(Function &F) {
  auto Measure = [this](BasicBlock &BB) {
    for (Loop *L : getAnalysis<LoopInfoWrapperPass>().getLoopInfo().getLoopsInPreorder())
      if (L->getLoopPreheader() && L->contains(&BB))
        return L->getLoopDepth();
    return 0u;
  };
  for (BasicBlock &BB : F)
    Depth = std::max(Depth, Measure(BB));
  return false;
}

void Deepest::print(raw_ostream &OS, const Module *) const { OS << "depth " << Depth << "\n"; }

static RegisterPass<Deepest> X(DEBUG_TYPE, "The deepest loop", false, true);

namespace {
struct Polite : public FunctionPass {
  static char ID;
  Polite() : FunctionPass(ID) {};

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    // It only reads.
    AU.setPreservesAll();
    AU.addRequired<TargetLibraryInfoWrapperPass>();
  }

  bool runOnFunction(Function &F) override {
    if (skipFunction(F))
      return false;
    auto &TLI = getAnalysis<TargetLibraryInfoWrapperPass>().getTLI(F);
    errs() << "polite " << F.getName() << " " << TLI.has(LibFunc_puts) << " " << Loud << "\n";
    return F.empty() || F.isVarArg();
  }
};

struct Stamp : public ModulePass {
  static char ID;
  unsigned Count = 0;
  Stamp() : ModulePass(ID) {}

  bool doInitialization(Module &M) override {
    M.getOrInsertGlobal("stamp", Type::getInt32Ty(M.getContext()));
    return true;
  }

  bool runOnModule(Module &M) override {
    Count = M.global_size();
    return false;
  }

  bool doFinalization(Module &) override {
    errs() << "globals " << Count << "\n";
    return false;
  }
};
} // namespace

char Polite::ID = 0, Stamp::ID = 0;
static RegisterPass<Polite> Y("polite", "Leaves optnone functions alone");
static RegisterPass<Stamp> Z("stamp", "Adds a global");
