use inkwell::module::Module;
use inkwell::passes::PassManager;

pub fn optimize(module: &Module, level: u32) {
    let fpm = PassManager::create(module);
    fpm.add_promote_memory_to_register_pass();
    if level > 0 {
        fpm.add_gvn_pass();
    }
    fpm.add_cfg_simplification_pass();
    fpm.initialize();
    for function in module.get_functions() {
        fpm.run_on(&function);
    }
}
