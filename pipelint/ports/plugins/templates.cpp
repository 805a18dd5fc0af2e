// TEMPLATE adaptor
namespace {
// Runs passes of the legacy pass manager as one module pass of the new one.
struct LegacyPasses : llvm::PassInfoMixin<LegacyPasses> {
  std::function<void(llvm::legacy::PassManagerBase &)> Fill;

  explicit LegacyPasses(decltype(Fill) Fill) : Fill(std::move(Fill)) {}

  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &MAM) {
    llvm::PassRegistry &Registry = *llvm::PassRegistry::getPassRegistry();
    llvm::initializeCore(Registry);
    llvm::initializeAnalysis(Registry);
    llvm::initializeTransformUtils(Registry);
    llvm::initializeScalarOpts(Registry);
    llvm::initializeIPO(Registry);
    llvm::legacy::PassManager PM;
    PM.add(new llvm::TargetLibraryInfoWrapperPass(llvm::Triple(M.getTargetTriple())));
    auto &FAM = MAM.getResult<llvm::FunctionAnalysisManagerModuleProxy>(M).getManager();
    PM.add(llvm::createTargetTransformInfoWrapperPass(llvm::TargetIRAnalysis([&FAM](const llvm::Function &F) {
      // The target's costs cannot be copied, so they are taken out of the new manager.
      auto &Asked = const_cast<llvm::Function &>(F);
      llvm::TargetTransformInfo Costs = std::move(FAM.getResult<llvm::TargetIRAnalysis>(Asked));
      FAM.clear(Asked, Asked.getName());
      return Costs;
    })));
    Fill(PM);
    PM.run(M);
    return llvm::PreservedAnalyses::none();
  }

  static bool isRequired() { return true; }
};
} // namespace

// TEMPLATE names
static const llvm::PassInfo &legacyPassInfo(llvm::StringRef Argument) {
  const llvm::PassInfo *Info = llvm::PassRegistry::getPassRegistry()->getPassInfo(Argument);
  if (!Info)
    llvm::report_fatal_error("no legacy pass is registered as " + Argument, false);
  return *Info;
}

// The passes of one list share a manager, and so their analyses and their state.
static LegacyPasses legacyPasses(llvm::ArrayRef<llvm::PassBuilder::PipelineElement> Elements) {
  std::vector<const llvm::PassInfo *> Infos;
  for (const auto &Element : Elements)
    Infos.push_back(&legacyPassInfo(Element.Name));
  return LegacyPasses([Infos](llvm::legacy::PassManagerBase &PM) {
    for (const llvm::PassInfo *Info : Infos)
      PM.add(Info->createPass());
  });
}

static LegacyPasses legacyPass(llvm::StringRef Argument) {
  return legacyPasses(llvm::PassBuilder::PipelineElement{Argument, {}});
}

// TEMPLATE legacy printer
namespace {
// Prints a legacy function or module pass, as `opt -analyze` did.
struct LegacyPrinter : llvm::ModulePass {
  static char ID;
  const llvm::PassInfo &Info;
  bool OfFunctions;

  LegacyPrinter(const llvm::PassInfo &Info, bool OfFunctions)
    : llvm::ModulePass(ID), Info(Info), OfFunctions(OfFunctions) {}

  void getAnalysisUsage(llvm::AnalysisUsage &AU) const override {
    AU.addRequiredID(Info.getTypeInfo());
  }

  bool runOnModule(llvm::Module &M) override {
    if (!OfFunctions) {
      llvm::errs() << "Printing analysis '" << Info.getPassName() << "':\n";
      getAnalysisID<llvm::Pass>(Info.getTypeInfo()).print(llvm::errs(), &M);
      return false;
    }
    for (llvm::Function &F : M) {
      if (F.isDeclaration())
        continue;
      llvm::Pass &Printed = getAnalysisID<llvm::Pass>(Info.getTypeInfo(), F);
      llvm::errs() << "Printing analysis '" << Info.getPassName() << "' for function '" << F.getName() << "':\n";
      Printed.print(llvm::errs(), &M);
    }
    return false;
  }
};

char LegacyPrinter::ID = 0;
} // namespace

static LegacyPasses legacyPrinter(llvm::StringRef Argument, bool OfFunctions) {
  return LegacyPasses([&Info = legacyPassInfo(Argument), OfFunctions](llvm::legacy::PassManagerBase &PM) {
    PM.add(new LegacyPrinter(Info, OfFunctions));
  });
}

// TEMPLATE Function printer
namespace {
// Runs the pass and prints it, as `opt -analyze` did.
struct $printer : llvm::PassInfoMixin<$printer> {
  $printed Printed;

  llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &FAM) {
    llvm::PreservedAnalyses Preserved = Printed.run(F, FAM);
    llvm::errs() << "Printing analysis '" << $about << "' for function '" << F.getName() << "':\n";
    Printed.print(llvm::errs(), F.getParent());
    return Preserved;
  }

  static bool isRequired() { return true; }
};
} // namespace

// TEMPLATE Module printer
namespace {
// Runs the pass and prints it, as `opt -analyze` did.
struct $printer : llvm::PassInfoMixin<$printer> {
  $printed Printed;

  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &MAM) {
    llvm::PreservedAnalyses Preserved = Printed.run(M, MAM);
    llvm::errs() << "Printing analysis '" << $about << "':\n";
    Printed.print(llvm::errs(), &M);
    return Preserved;
  }

  static bool isRequired() { return true; }
};
} // namespace

// TEMPLATE parsing
PB.registerPipelineParsingCallback(
  [](llvm::StringRef Name, llvm::${kind}PassManager &PM,
    llvm::ArrayRef<llvm::PassBuilder::PipelineElement>$inner) {
$tests
    return false;
  });

// TEMPLATE either header
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

// TEMPLATE entry
extern "C" __attribute__((weak, visibility("default")))
llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "$plugin", LLVM_VERSION_STRING, $function};
}
