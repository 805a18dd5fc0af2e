from llvmlite import binding


# One for the whole program.
class Engine:
    def __init__(self, level):
        self.passes = binding.create_module_pass_manager()
        self.passes.add_type_based_alias_analysis_pass()
        self.passes.add_sroa_pass()
        for _ in range(level):
            self.passes.add_cfg_simplification_pass()  # again and again
        with binding.create_pass_manager_builder() as builder:
            builder.opt_level = level
            builder.populate(self.passes)

    def tune(self, machine):
        machine.add_analysis_passes(self.passes)

    def optimize(self, module):
        return self.passes.run(module)
