// What the calls that flags.py writes have in common.

// Older headers of LLVM count on other headers to bring these in.
#include <cstdint>
#include <functional>
#include <limits>
#include <string>

#include <cstdio>
#include <sys/wait.h>
#include <unistd.h>

#include "llvm-c/Target.h"
#include "llvm-c/TargetMachine.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/InitializePasses.h"
#include "llvm/Pass.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

// Up to 5, Instrumentation.h needs these of the sanitizer's runtime.
__thread void *Arguments asm("__dfsan_arg_tls"), *Result asm("__dfsan_retval_tls");

static int Trial;

static void report(Pass *P) {
  if (const PassInfo *Info = Pass::lookupPassInfo(P->getPassID()))
    printf("pass %d %s\n", Trial, std::string(Info->getPassArgument()).c_str());
}

// A real manager would add the passes that this one requires too.
struct Recorder : legacy::PassManagerBase {
  void add(Pass *P) override { report(P); }
};

static LLVMPassManagerRef manager() { return reinterpret_cast<LLVMPassManagerRef>(new Recorder); }

static LLVMTargetLibraryInfoRef libraryInfo() {
  return reinterpret_cast<LLVMTargetLibraryInfoRef>(new TargetLibraryInfoImpl(Triple("")));
}

static LLVMTargetMachineRef machine() {
  LLVMInitializeNativeTarget();
  return LLVMCreateTargetMachine(LLVMGetFirstTarget(), LLVMGetDefaultTargetTriple(), "", "",
                                 LLVMCodeGenLevelDefault, LLVMRelocDefault, LLVMCodeModelDefault);
}

template <class T> typename std::decay<T>::type &blank() { return *new typename std::decay<T>::type(); }

// A blank argument may crash the call, so each has a process of its own.
static void apart(int Index, void (*Call)()) {
  Trial = Index;
  if (fork() == 0) {
    Call();
    fflush(stdout);
    _exit(0);
  }
  wait(nullptr);
}
