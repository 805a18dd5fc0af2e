use llvm_sys::core::{LLVMCreatePassManager, LLVMDisposePassManager, LLVMRunPassManager};
use llvm_sys::prelude::{LLVMModuleRef, LLVMPassManagerRef};
use llvm_sys::transforms::pass_manager_builder::*;
use llvm_sys::transforms::scalar;

unsafe fn passes(level: u32) -> LLVMPassManagerRef {
    let pm = LLVMCreatePassManager();
    scalar::LLVMAddTypeBasedAliasAnalysisPass(pm);
    for _ in 0..level {
        scalar::LLVMAddGVNPass(pm);
    }
    let builder = LLVMPassManagerBuilderCreate();
    LLVMPassManagerBuilderSetOptLevel(builder, level as _);
    LLVMPassManagerBuilderPopulateModulePassManager(builder, pm);
    LLVMPassManagerBuilderDispose(builder);
    pm
}

pub unsafe fn optimize(module: LLVMModuleRef, level: u32) -> bool {
    let pm = passes(level);
    let changed = LLVMRunPassManager(pm, module) != 0;
    LLVMDisposePassManager(pm);
    changed
}
