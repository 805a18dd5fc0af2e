import llvmlite.binding as llvm

llvm.initialize()
llvm.initialize_native_target()


def optimize(module, level):
    pm = llvm.create_module_pass_manager()
    pm.add_sroa_pass()
    if level > 0:
        pm.add_dead_code_elimination_pass()
    pm.add_cfg_simplification_pass()
    for _ in (1, 2):
        pm.run(module)


def build(module, level):
    builder = llvm.create_pass_manager_builder()
    builder.opt_level = level
    builder.size_level = 2
    builder.loop_vectorize = True
    pm = llvm.create_module_pass_manager()
    builder.populate(pm)
    pm.add_global_dce_pass()
    pm.run(module)
