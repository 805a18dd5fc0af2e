// A plugin for mlir-opt: the pass `tag-functions`, which has an anchor and two options.
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

struct Tag : PassWrapper<Tag, OperationPass<func::FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Tag)
  Tag() = default;
  Tag(const Tag &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "tag-functions"; }
  void runOnOperation() override { getOperation()->setAttr("test.tag", UnitAttr::get(&getContext())); }

  Option<bool> loudly{*this, "loudly"};
  ListOption<int> sizes{*this, "sizes"};
};

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Tag", "1", [] { PassRegistration<Tag>(); }};
}
