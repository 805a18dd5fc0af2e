// The plugin of the rules' examples: the pass `greet` for both managers, and one switch.
#include "llvm/Pass.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

static cl::opt<bool> Loudly("greet-loudly");

struct LegacyGreet : FunctionPass {
  static char ID;
  LegacyGreet() : FunctionPass(ID) {}
  bool runOnFunction(Function &) override { return false; }
};
char LegacyGreet::ID = 0;
static RegisterPass<LegacyGreet> Registered("greet", "Greets");

struct Greet : PassInfoMixin<Greet> {
  template <typename Unit, typename Analyses> PreservedAnalyses run(Unit &, Analyses &) {
    errs() << "Greetings\n";
    return PreservedAnalyses::all();
  }
};

template <typename Manager>
static bool parse(StringRef Name, Manager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
  if (Name == "greet")
    Passes.addPass(Greet());
  return Name == "greet";
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Greet", "1", [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback(parse<ModulePassManager>);
            Builder.registerPipelineParsingCallback(parse<FunctionPassManager>);
          }};
}
