#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/CallGraphSCCPass.h"
#include "llvm/IR/Module.h"
#include "llvm/Pass.h"
#include "llvm/Support/raw_ostream.h"

namespace {
struct Size : llvm::FunctionPass {
  static char ID;
  unsigned Count = 0;
  Size() : FunctionPass(ID) {}
  void getAnalysisUsage(llvm::AnalysisUsage &AU) const override { AU.setPreservesAll(); }
  bool runOnFunction(llvm::Function &F) override {
    Count = F.arg_size();
    llvm::errs() << "sized\n";
    return false;
  }
  void print(llvm::raw_ostream &OS, const llvm::Module *) const override { OS << "size " << Count << "\n"; }
};

struct User : llvm::FunctionPass {
  static char ID;
  User() : FunctionPass(ID) {}
  void getAnalysisUsage(llvm::AnalysisUsage &AU) const override { AU.addRequired<Size>(); }
  bool runOnFunction(llvm::Function &) override {
    llvm::errs() << "used " << getAnalysis<Size>().Count << "\n";
    return false;
  }
};

struct Cycles : llvm::CallGraphSCCPass {
  static char ID;
  Cycles() : CallGraphSCCPass(ID) {}
  ~Cycles() override { llvm::errs() << "done\n"; }
  bool runOnSCC(llvm::CallGraphSCC &SCC) override {
    llvm::errs() << "cycle " << SCC.size() << "\n";
    return false;
  }
};
} // namespace

char Size::ID, User::ID, Cycles::ID;
static llvm::RegisterPass<Size> A("size", "Count arguments", false, true);
static llvm::RegisterPass<User> B("size-user", "Use the count");
static llvm::RegisterPass<Cycles> C("call-cycles", "Walk the call graph");
