use llvm_sys::core::{LLVMCreatePassManager, LLVMDisposePassManager, LLVMRunPassManager};
use llvm_sys::prelude::LLVMModuleRef;
use llvm_sys::transforms::scalar::{LLVMAddCFGSimplificationPass, LLVMAddGVNPass};
use llvm_sys::transforms::util::LLVMAddPromoteMemoryToRegisterPass;

pub unsafe fn optimize(module: LLVMModuleRef, level: u32) {
    let pm = LLVMCreatePassManager();
    LLVMAddPromoteMemoryToRegisterPass(pm);
    if level > 0 {
        LLVMAddGVNPass(pm);
    }
    LLVMAddCFGSimplificationPass(pm);
    LLVMRunPassManager(pm, module);
    LLVMDisposePassManager(pm);
}
