import llvmlite.binding as llvm


def optimize(module, level):
    pm = llvm.create_module_pass_manager()
    pm.add_sroa_pass()
    if level > 0:
        pm.add_dead_code_elimination_pass()
    pm.add_cfg_simplification_pass()
    pm.run(module)


def build(module, level):
    builder = llvm.create_pass_manager_builder()
    builder.opt_level = level
    builder.loop_vectorize = True
    pm = llvm.create_module_pass_manager()
    builder.populate(pm)
    pm.add_global_dce_pass()
    pm.run(module)
