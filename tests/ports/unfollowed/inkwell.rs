use inkwell::module::Module;
use inkwell::passes::{PassManager, PassManagerBuilder};
use inkwell::targets::TargetMachine;
use inkwell::values::FunctionValue;
use inkwell::OptimizationLevel;

pub struct Compiler<'ctx> {
    functions: PassManager<FunctionValue<'ctx>>,
    passes: PassManager<Module<'ctx>>,
}

impl<'ctx> Compiler<'ctx> {
    pub fn new(module: &Module<'ctx>, machine: &TargetMachine) -> Self {
        let functions = PassManager::create(module);
        functions.add_promote_memory_to_register_pass();
        functions.initialize();
        let passes = PassManager::create(());
        machine.add_analysis_passes(&passes);
        let builder = PassManagerBuilder::create();
        builder.set_optimization_level(OptimizationLevel::Less);
        builder.populate_function_pass_manager(&functions);
        builder.populate_module_pass_manager(&passes);
        Compiler { functions, passes }
    }

    pub fn optimize(&self, module: &Module<'ctx>, function: FunctionValue<'ctx>) -> bool {
        self.functions.run_on(&function);
        self.passes.run_on(module)
    }
}
