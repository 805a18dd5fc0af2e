#ifndef SURVEY_H
#define SURVEY_H

#include "llvm/Pass.h"

namespace survey {
/// Finds the deepest loop of each function.
class Deepest : public llvm::FunctionPass {
public:
  static char ID; // Pass identification
  Deepest();
  ~Deepest() override {}

  virtual bool runOnFunction(llvm::Function &F) override;
  void getAnalysisUsage(llvm::AnalysisUsage &AU) const override;
  void releaseMemory() override { Depth = 0; }
  void print(llvm::raw_ostream &OS, const llvm::Module *) const override;

private:
  unsigned Depth;
};
} // namespace survey

#endif
